import type { Caller } from '@/lib/access/caller';
import { confirmationFor } from '@/lib/actions/confirmation';
import type { Coverage } from '@/lib/api/coverage';
import { ApiError } from '@/lib/api/errors';
import type { ExecPreview, ExecPreviewRequest } from '@/lib/api/features/exec';
import type { PodTarget } from '@/lib/api/features/terminals';
import { LIMITS } from '@/lib/api/limits';
import { rowsRequest } from '@/lib/api/requests';
import type { Row } from '@/lib/api/window';
import { KINDS_WITH_TEMPLATE } from '@/lib/kube/workloads';
import { combineCoverage } from '@/lib/scatter/combined-coverage';
import type { StreamingServices } from '@/lib/streaming/services';
import { listPods, noPodsIn, resolveTarget, SYNC_SECONDS } from '@/lib/streaming/targets';

export interface FoundPods {
  pods: PodTarget[];
  /** The workloads that gave no pod, each with the reason. */
  empty: { target: PodTarget; error: ApiError }[];
  coverages: Coverage[];
}

function tooMany(): ApiError {
  const message = 'That is over the limit of 1,000 pods in one exec. Narrow the query.';
  return new ApiError('limit-exceeded', message);
}

function targetOf(kind: string, { cluster, namespace, name, uid }: Row): PodTarget {
  return { cluster, kind, namespace, name, uid };
}

export function coverageOfAll(coverages: Coverage[]): Coverage {
  return combineCoverage(coverages.map((coverage) => ['pods', coverage]));
}

/** The targets' pods, each once. */
export async function findPods(
  services: StreamingServices,
  caller: Caller,
  targets: PodTarget[],
): Promise<FoundPods> {
  const pods = new Map<string, PodTarget>();
  const add = (pod: PodTarget): void => {
    pods.set(JSON.stringify([pod.cluster, pod.namespace, pod.name]), pod);
    if (pods.size > LIMITS.execPods) throw tooMany();
  };
  const empty: FoundPods['empty'] = [];
  const coverages: Coverage[] = [];
  for (const given of targets) {
    const target = await resolveTarget(services, given, ['pods', ...KINDS_WITH_TEMPLATE]);
    if (target.kind === 'pods') {
      add(target);
      continue;
    }
    const window = await listPods(services, caller, target, { limit: LIMITS.execPods });
    if (window.total > LIMITS.execPods) throw tooMany();
    if (window.total === 0) empty.push({ target, error: noPodsIn(window, target, 'pod') });
    for (const row of window.rows) add(targetOf('pods', row));
    coverages.push(window.coverage);
  }
  return { pods: [...pods.values()], empty, coverages };
}

/** The pods in which a command would run, and what that needs. */
export async function previewExec(
  { targets = [], query }: ExecPreviewRequest,
  caller: Caller,
  services: StreamingServices,
): Promise<ExecPreview> {
  const request =
    query && rowsRequest.parse({ ...query, limit: LIMITS.execPods, wait: SYNC_SECONDS });
  const window = request && (await services.windows.read(request, caller));
  if (window && window.total > LIMITS.execPods) throw tooMany();
  const chosen = window ? window.rows.map((row) => targetOf(window.kind, row)) : targets;
  const { pods, coverages } = await findPods(services, caller, chosen);
  return {
    targets: pods,
    confirmation: confirmationFor(services.fleet, 'exec', pods),
    coverage: coverageOfAll(window ? [window.coverage, ...coverages] : coverages),
  };
}
