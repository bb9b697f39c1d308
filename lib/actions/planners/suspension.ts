import { once } from '@/lib/actions/once';
import { hasStatus, Refusal } from '@/lib/actions/refusals';
import type { Remote } from '@/lib/actions/remote';
import { CRDS } from '@/lib/clusters/default-kinds';
import { isRecord, listAt, textAt, valueAt } from '@/lib/kube/object';
import { isFinishedJob, maySuspend, suspendFieldIn, suspendFieldOf } from '@/lib/kube/suspension';
import { patchWith, type Planner } from './planner';

export function suspension(isSuspended: boolean): Planner {
  const fields = new Map<string, Promise<string | undefined>>();
  return async ({ target: { cluster, kind }, live, remote }) => {
    const field =
      suspendFieldOf(kind, live) ??
      (await once(fields, [cluster, kind], () => suspendFieldOfKind(remote, kind)));
    if (!field) throw new Refusal('Its kind has no switch such as spec.suspend or spec.paused.');
    const stopped = field.startsWith('pause') ? 'paused' : 'suspended';
    if ((valueAt(live, 'spec', field) === true) === isSuspended) {
      throw new Refusal(`It is ${isSuspended ? 'already' : 'not'} ${stopped}.`, 'unchanged');
    }
    if (isFinishedJob(kind, live)) throw new Refusal('It has finished.', 'unchanged');
    const done = isSuspended ? stopped : 'resumed';
    const losesPods = isSuspended && kind === 'jobs.batch' && valueAt(live, 'status', 'active');
    return {
      ...patchWith(
        live,
        { spec: { [field]: isSuspended } },
        `Sets spec.${field} to ${isSuspended}.`,
      ),
      forecast: () => `Would be ${done}.`,
      report: () => `It is ${done}.`,
      cautions: losesPods ? ['Suspending a Job deletes its running pods.'] : [],
    };
  };
}

/** Most operators leave the field out of an object until it is set, so only the schema shows it. */
export async function suspendFieldOfKind(
  remote: Remote,
  kind: string,
): Promise<string | undefined> {
  if (!maySuspend(kind)) return undefined;
  return suspendFieldOf(kind) ?? suspendFieldIn(await schemaOf(remote, kind));
}

async function schemaOf(remote: Remote, id: string): Promise<unknown> {
  const served = remote.resources().get(id);
  if (!served) return undefined;
  const { group, version, kind } = served;
  try {
    const crd = await remote.get({ kind: CRDS, namespace: '', name: id });
    const own = listAt(crd, 'spec', 'versions').find((one) => textAt(one, 'name') === version);
    return valueAt(own, 'schema', 'openAPIV3Schema');
  } catch (error) {
    if (!hasStatus(error, 403) && !hasStatus(error, 404)) throw error;
  }
  // Every user may read this, but it holds the whole group and can be megabytes long.
  const document = await remote.document(`/openapi/v3/apis/${group}/${version}`);
  const schemas = valueAt(document, 'components', 'schemas');
  return Object.values(isRecord(schemas) ? schemas : {}).find((schema) =>
    listAt(schema, 'x-kubernetes-group-version-kind').some(
      (one) => textAt(one, 'group') === group && textAt(one, 'kind') === kind,
    ),
  );
}
