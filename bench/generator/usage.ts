import { DEPLOYMENTS } from '@/lib/demo/catalogue/workloads';
import { parseQuantity } from '@/lib/kube/values/quantity';
import { noise } from './model';
import { time } from './template';

const RESOLUTION_MS = 15_000;

/** What metrics.k8s.io needs to know of a pod. */
export interface MeasuredPod {
  /** Its number in the whole fleet. */
  index: number;
  namespace: string;
  name: string;
  app: string;
  hash: string;
  /** Its place in the demo's `DEPLOYMENTS`, which has its requests. */
  variant: number;
}

const REQUESTS = DEPLOYMENTS.map(({ cpu, memory }) => ({
  nanocores: parseQuantity(cpu)! * 1e9,
  kibibytes: parseQuantity(memory)! / 1024,
}));

/** When the current samples were taken. */
export function sampledAt(): number {
  return Math.floor(Date.now() / RESOLUTION_MS) * RESOLUTION_MS;
}

/** A pod's CPU changes with each sample. Its memory does not, so a filter on it has a known answer. */
export function usageOf(
  { index, variant }: Pick<MeasuredPod, 'index' | 'variant'>,
  at: number,
): { nanocores: number; kibibytes: number } {
  const { nanocores, kibibytes } = REQUESTS[variant]!;
  const percent = noise(index, 500) % 50 === 0 ? 95 : 10 + (noise(index, 501) % 70);
  return {
    nanocores: Math.round((nanocores * (1 + (noise(index, at / RESOLUTION_MS) % 1000))) / 1000),
    kibibytes: Math.round((kibibytes * percent) / 100),
  };
}

let latest = { at: 0, text: '' };

function timeOf(at: number): string {
  if (latest.at !== at) latest = { at, text: time(at) };
  return latest.text;
}

export function renderPodMetrics(pod: MeasuredPod, at: number): string {
  const { name, namespace, app, hash, variant } = pod;
  const { nanocores, kibibytes } = usageOf(pod, at);
  const stamp = timeOf(at);
  const version = DEPLOYMENTS[variant]!.version;
  const labels = `{"app":"${app}","app.kubernetes.io/version":"${version}","pod-template-hash":"${hash}","team":"platform"}`;
  const metadata = `{"name":"${name}","namespace":"${namespace}","creationTimestamp":"${stamp}","labels":${labels}}`;
  const container = `{"name":"${app}","usage":{"cpu":"${nanocores}n","memory":"${kibibytes}Ki"}}`;
  return `{"metadata":${metadata},"timestamp":"${stamp}","window":"15s","containers":[${container}]}`;
}

export function renderNodeMetrics(node: number, name: string, at: number): string {
  const usage = {
    cpu: `${2e9 + (noise(node, at / RESOLUTION_MS) % 12_000) * 1e6}n`,
    memory: `${8e6 + (noise(node, 502) % 4e7)}Ki`,
  };
  const metadata = { name, creationTimestamp: timeOf(at) };
  return JSON.stringify({ metadata, timestamp: timeOf(at), window: '15s', usage });
}
