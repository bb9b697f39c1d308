import { listAt, textAt, type KubeObject } from './object';

interface Workload {
  /** The kind has revisions, and replaces its pods when its template changes. */
  rollsOut?: true;
  /** The kind has the `scale` subresource. */
  scales?: true;
  /** The kind creates Jobs, so it has no pod template of its own. */
  makesJobs?: true;
}

/** The built-in kinds that make pods, by id. Actions, logs, releases and commands follow from it. */
const WORKLOADS: Record<string, Workload> = {
  'deployments.apps': { rollsOut: true, scales: true },
  'statefulsets.apps': { rollsOut: true, scales: true },
  'daemonsets.apps': { rollsOut: true },
  'replicasets.apps': { scales: true },
  replicationcontrollers: { scales: true },
  'jobs.batch': {},
  'cronjobs.batch': { makesJobs: true },
};

function kindsThat(passes: (workload: Workload) => boolean | undefined): string[] {
  return Object.keys(WORKLOADS).filter((kind) => passes(WORKLOADS[kind]!));
}

export const PODS_AND_WORKLOADS = ['pods', ...Object.keys(WORKLOADS)];
export const ROLLED_OUT_KINDS = kindsThat(({ rollsOut }) => rollsOut);
export const SCALED_KINDS = kindsThat(({ scales }) => scales);
export const KINDS_WITH_TEMPLATE = kindsThat(({ makesJobs }) => !makesJobs);

/** Where a pod or a workload has its pod spec. */
export function podSpecPath(kind: string): string[] {
  if (kind === 'pods') return ['spec'];
  const template = ['spec', 'template', 'spec'];
  return WORKLOADS[kind]?.makesJobs ? ['spec', 'jobTemplate', ...template] : template;
}

export interface ContainerImage {
  name: string;
  image: string;
  list: 'containers' | 'initContainers';
}

export function containerImages(object: KubeObject, kind: string): ContainerImage[] {
  return (['containers', 'initContainers'] as const).flatMap((list) =>
    listAt(object, ...podSpecPath(kind), list).map((container) => ({
      name: textAt(container, 'name'),
      image: textAt(container, 'image'),
      list,
    })),
  );
}
