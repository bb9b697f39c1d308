import { readdirSync, readFileSync } from 'node:fs';
import { NODE } from './kubelet';
import type { RealCluster } from './real-fleet';
import { CORE, running } from './workloads';

interface PodOptions {
  metadata?: object;
  containers?: Record<string, unknown>[];
}

/** Writes a pod's status as its kubelet would. */
export async function reportPod(cluster: RealCluster, name: string, status: object): Promise<void> {
  const answer = await cluster.request('PATCH', `${CORE}/pods/${name}/status`, { status });
  if (answer.status !== 200) throw new Error(answer.text);
}

export function runningStatus(name: unknown): object {
  return { name, image: 'app', imageID: '', ...running() };
}

/** Creates a ready pod on the stand-in kubelet's node. Its one container is `app` unless others are given. */
export async function addRunningPod(
  cluster: RealCluster,
  name: string,
  options: PodOptions = {},
): Promise<void> {
  const containers = (options.containers ?? [{}]).map((one) => ({
    name: 'app',
    image: 'app:1',
    ...one,
  }));
  await cluster.create(`${CORE}/pods`, {
    metadata: { name, ...options.metadata },
    spec: { nodeName: NODE, containers },
  });
  await reportPod(cluster, name, {
    phase: 'Running',
    conditions: [{ type: 'Ready', status: 'True' }],
    containerStatuses: containers.map((container) => runningStatus(container.name)),
  });
}

let sleeps = 0;

/** A command that runs for long, and that no other process of this machine has. */
export function uniqueSleep(): string {
  return `sleep 600.${process.pid}${++sleeps}1`;
}

/** Whether a process of this machine has exactly this command line. */
export function isRunning(command: string): boolean {
  return readdirSync('/proc').some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `${command.replaceAll(' ', '\0')}\0`;
    } catch {
      return false;
    }
  });
}
