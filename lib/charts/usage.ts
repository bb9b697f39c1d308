import { requestAs } from '@/lib/access/as-caller';
import { OPERATOR } from '@/lib/access/caller';
import { describeStatusFor } from '@/lib/access/cluster-view';
import { refusalOf } from '@/lib/access/scope';
import type { Chart, Consumer, ObjectUsage } from '@/lib/api/features/charts';
import { OLD_SAMPLE_MS } from '@/lib/api/values/keys';
import { podContainers } from '@/lib/kube/containers';
import {
  METRICS_GROUP,
  metricsKindOf,
  sampleOf,
  type Sample,
  type Usage,
} from '@/lib/kube/metrics';
import { resourcePath } from '@/lib/kube/reference';
import type { RequestContext } from '@/lib/operations/operation';
import { toSourceError } from '@/lib/sources/source-error';
import { readJson } from '@/lib/sources/transport/client';
import { isSample, type Point, type RecentSamples } from './recent-samples';
import type { Subject } from './subject';
import { type Bounded, boundedContainer, boundedParts, thresholdsOfEach } from './thresholds';

type Lack = Pick<ObjectUsage, 'state' | 'message'>;

const NO_SAMPLE: Record<string, string> = {
  pods: 'The metrics API has no sample of this pod. It measures running containers, from about a minute after they start.',
  nodes: 'The metrics API has no sample of this node. Its kubelet may not be answering.',
};

/** The present usage of a pod or a node, with the samples that this replica has seen of it. */
export async function readUsage(
  subject: Subject,
  context: RequestContext,
  recent: RecentSamples,
  now: () => number,
): Promise<ObjectUsage> {
  const { cluster, object, coverage } = subject;
  const read = await readSample(subject, context);
  const sample = 'at' in read ? read : undefined;
  const { state, message }: Lack = 'at' in read ? { state: 'measured', message: '' } : read;
  // Earlier samples are shown only if this caller has just been allowed to read one.
  const isPermitted = state === 'measured' || state === 'no-sample';
  const { uid } = object.metadata;
  const points = isPermitted && uid ? recent.add(cluster.name, uid, sample, now()) : [];
  const parts = partsOf(subject, sample);
  const figuresOf = (point: Point | undefined, name: string): Usage | undefined => {
    if (!point || !isSample(point)) return undefined;
    return subject.kind === 'nodes' ? point : point.containers.find((one) => one.name === name);
  };
  const consumers = parts.map(({ name, cpu, memory }): Consumer => ({
    name,
    cpu: { used: figuresOf(sample, name)?.cpu ?? null, ...cpu },
    memory: { used: figuresOf(sample, name)?.memory ?? null, ...memory },
  }));
  const charts = (['cpu', 'memory'] as const).map((measure): Chart => ({
    measure,
    series: parts.map(({ name }) => ({
      name,
      values: points.map((point) => figuresOf(point, name)?.[measure] ?? null),
    })),
    thresholds: thresholdsOfEach(parts, measure),
  }));
  return {
    state,
    message,
    sampled: sample ? new Date(sample.at).toISOString() : null,
    isOld: sample !== undefined && now() - sample.at > OLD_SAMPLE_MS,
    consumers,
    times: points.map(({ at }) => at),
    charts: points.length > 0 ? charts : [],
    coverage,
  };
}

/** An init container or a debug container is shown only while it is measured. */
function partsOf(subject: Subject, sample: Sample | undefined): Bounded[] {
  const lasting = boundedParts(subject);
  const specs = podContainers(subject.object);
  const passing = (sample?.containers ?? [])
    .filter(({ name }) => !lasting.some((part) => part.name === name))
    .map(({ name }) => boundedContainer(specs.find((one) => one.name === name)?.spec ?? { name }));
  return [...lasting, ...passing];
}

async function readSample(
  { cluster, kind, namespace, name, object }: Subject,
  { caller, signal }: RequestContext,
): Promise<Sample | Lack> {
  const { catalog } = cluster;
  const failed = (cause: string): Lack => ({
    state: 'failed',
    message: `Usage cannot be read: ${cause}.`,
  });
  if (!cluster.capabilities.directReads) {
    const message = 'This cluster is read straight from etcd, which holds no usage.';
    return { state: 'no-metrics', message };
  }
  if (!catalog) return failed(`the cluster is ${describeStatusFor(caller, cluster.status)}`);
  const served = catalog.resources.get(metricsKindOf(kind));
  if (!served && catalog.failedGroups.has(METRICS_GROUP)) {
    return failed(`${METRICS_GROUP} is registered in this cluster, but does not answer`);
  }
  if (!served) {
    const message = `This cluster does not serve ${METRICS_GROUP}. Install metrics-server to see live usage.`;
    return { state: 'no-metrics', message };
  }

  // As for the cache, the access review decides, and Fleetglass's own account then reads.
  const attempt = { verb: 'get', kind: metricsKindOf(kind), namespace, name };
  const decision = await caller.permissions.check(cluster.name, attempt);
  const refusal = refusalOf(decision, cluster.name, attempt);
  if (refusal)
    return { state: decision.failure ? 'failed' : 'forbidden', message: refusal.message };

  const noSample: Lack = { state: 'no-sample', message: NO_SAMPLE[kind]! };
  try {
    const path = resourcePath(served, namespace, name);
    const sample = sampleOf(await readJson(await requestAs(OPERATOR, cluster, { path, signal })));
    // A sample has no uid, so one from before this pod is of an earlier pod with its name.
    const createdAt = Date.parse(object.metadata.creationTimestamp ?? '');
    return !sample || sample.at < createdAt ? noSample : sample;
  } catch (error) {
    const { code, message } = toSourceError(error);
    if (code === 'not-found') return noSample;
    // The cause may name Fleetglass's account.
    const cause = caller.isAdmin ? message : 'an admin of Fleetglass can see the cause';
    return { ...failed(cause), ...(code === 'forbidden' && { state: 'forbidden' }) };
  }
}
