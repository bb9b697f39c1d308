import type { Caller } from '@/lib/access/caller';
import { confirmationFor, demandConfirmation } from '@/lib/actions/confirmation';
import { Remote } from '@/lib/actions/remote';
import { ApiError } from '@/lib/api/errors';
import type { PodTarget } from '@/lib/api/features/terminals';
import { rowsRequest } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import { quoteValue } from '@/lib/formats/query-syntax';
import { podContainers, type PodContainer } from '@/lib/kube/containers';
import { textAt, type KubeObject } from '@/lib/kube/object';
import type { ObjectIdentity } from '@/lib/kube/reference';
import { ROLLED_OUT_KINDS } from '@/lib/kube/workloads';
import { NO_API_SERVER } from '@/lib/sources/cluster-config';
import type { Container } from './process';
import type { StreamingServices } from './services';
import type { Session } from './sessions';

/** How long pods that are still being listed are waited for. */
export const SYNC_SECONDS = 5;

/** The cache may be a moment behind, so a few of its pods are checked against the cluster. */
const MOST_CANDIDATES = 5;

/** The target with its kind's id. Throws unless it is of one of these kinds, in a cluster with an API server. */
export async function resolveTarget(
  { readers }: StreamingServices,
  { cluster, kind: kindName, namespace, name, uid }: PodTarget,
  kinds: string[],
): Promise<PodTarget> {
  if (!readers.clusters.get(cluster).capabilities.writes) {
    throw new ApiError(
      'forbidden',
      `"${cluster}" ${NO_API_SERVER}, so its pods cannot be reached.`,
    );
  }
  const { id: kind, namespaced } = await readers.findKind(kindName);
  if (!kinds.includes(kind)) {
    throw new ApiError('bad-request', `This is for ${kinds.join(', ')}, and not for ${kind}.`);
  }
  if (namespaced && !namespace) {
    throw new ApiError('bad-request', `"${name}" needs a namespace: ${kind} are namespaced.`);
  }
  return { cluster, kind, namespace: namespaced ? namespace : '', name, uid };
}

/** As `resolveTarget`, and throws unless the request has the confirmation that a write would need. */
export async function confirmedTarget(
  services: StreamingServices,
  request: PodTarget & { confirmation: string },
  kinds: string[],
): Promise<PodTarget> {
  const target = await resolveTarget(services, request, kinds);
  demandConfirmation(confirmationFor(services.fleet, 'exec', [target]), request.confirmation);
  return target;
}

/** A workload's pods, or those that a selector matches, from the cache and with the healthiest first. */
export async function listPods(
  { readers, windows }: StreamingServices,
  caller: Caller,
  { cluster, kind, namespace, name }: PodTarget,
  { labelSelector, limit }: { labelSelector?: string; limit: number },
): Promise<RowWindow> {
  // A ReplicaSet or a Job owns pods whose workload may be a Deployment or a CronJob.
  const key = ROLLED_OUT_KINDS.includes(kind) ? 'workload' : 'owner';
  const owner = quoteValue(`${readers.directory.resolve(kind).kind}/${name}`);
  const selection = labelSelector ? { labelSelector } : { q: `${key}:${owner}` };
  const request = { kind: 'pods', cluster, namespace, sort: '-health', limit, wait: SYNC_SECONDS };
  return windows.read(rowsRequest.parse({ ...request, ...selection }), caller);
}

/** Why a list of pods gave none that would do. What was not looked at is not called absent. */
export function noPodsIn({ coverage }: RowWindow, { name }: PodTarget, wanted: string): ApiError {
  const [line] = coverage.clusters;
  if (coverage.complete && line?.state !== 'paused') {
    return new ApiError('not-found', `${name} has no ${wanted}.`);
  }
  const cause = line ? `${line.state}${line.message && `: ${line.message}`}` : 'not known';
  return new ApiError('unavailable', `No ${wanted} of ${name} was found, but pods are ${cause}.`);
}

export interface PodChoice {
  /** Without one, the target is a pod or a workload. */
  labelSelector?: string;
  fits(pod: KubeObject): boolean;
  /** What fits, as in "ready pod". */
  wanted: string;
}

/** The first of the target's pods that fits, as its cluster has it now. */
export async function choosePod(
  services: StreamingServices,
  caller: Caller,
  target: PodTarget,
  { labelSelector, fits, wanted }: PodChoice,
  signal: AbortSignal,
): Promise<KubeObject> {
  const remote = new Remote(caller, services.fleet.clusters.get(target.cluster), signal);
  const window = await listPods(services, caller, target, {
    labelSelector,
    limit: MOST_CANDIDATES,
  });
  for (const { namespace, name } of window.rows) {
    const pod = await remote.find({ kind: 'pods', namespace, name });
    if (pod && !pod.metadata.deletionTimestamp && fits(pod)) return pod;
  }
  throw noPodsIn(window, target, wanted);
}

/** The pod that the target is, or for a workload one in which the container runs. */
export async function findPod(
  services: StreamingServices,
  caller: Caller,
  target: PodTarget,
  container: string,
  signal: AbortSignal,
): Promise<KubeObject> {
  if (target.kind !== 'pods') {
    const fits = (pod: KubeObject): boolean => containerOf(pod, container).isRunning;
    return choosePod(services, caller, target, { fits, wanted: 'running pod' }, signal);
  }
  const remote = new Remote(caller, services.fleet.clusters.get(target.cluster), signal);
  const pod = await remote.get(target);
  if (!target.uid || pod.metadata.uid === target.uid) return pod;
  throw new ApiError(
    'not-found',
    'The pod was deleted. A new one has its name, and is left alone.',
  );
}

/** The container of that name, or without a name the default one. */
export function containerOf(pod: KubeObject, name: string): PodContainer {
  const all = podContainers(pod);
  const found = name ? all.find((one) => one.name === name) : all[0];
  if (found) return found;
  const names = all.map((one) => one.name).join(', ');
  throw new ApiError('not-found', `The pod has no container "${name}". It has ${names}.`);
}

export function demandScheduled(pod: KubeObject): void {
  if (textAt(pod, 'spec', 'nodeName')) return;
  throw new ApiError('conflict', 'The pod is not on a node yet, so it runs no container.');
}

/** As `containerOf`, and throws if that is known not to be running. */
export function runningContainerOf(pod: KubeObject, name: string): PodContainer {
  const container = containerOf(pod, name);
  const { status, isRunning } = container;
  const phase = textAt(pod, 'status', 'phase');
  if (isRunning || (!status && phase === 'Running')) return container;
  demandScheduled(pod);
  const reason = ['waiting', 'terminated'].map((state) => textAt(status, 'state', state, 'reason'));
  const cause = reason.find(Boolean) ?? `the pod is ${phase || 'not started'}`;
  throw new ApiError('conflict', `The container ${container.name} is not running: ${cause}.`, {
    reason: 'NotRunning',
  });
}

/** One of a pod's containers, as the session's user reaches it. */
export function containerIn(
  { fleet }: StreamingServices,
  { caller, clock }: Session,
  { cluster, namespace, name: pod }: ObjectIdentity,
  name: string,
): Container {
  return { caller, clock, cluster: fleet.clusters.get(cluster), namespace, pod, name };
}
