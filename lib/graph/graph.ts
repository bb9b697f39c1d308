import { demand } from '@/lib/access/scope';
import { ApiError } from '@/lib/api/errors';
import type { KindInfo } from '@/lib/api/fleet';
import type { Graph } from '@/lib/api/graph';
import type { Dependency } from '@/lib/api/interpreter-operations';
import type { Interpretation } from '@/lib/api/interpreters';
import type { ObjectRequest } from '@/lib/api/parameters';
import { isOptionalIn, relationsOf } from '@/lib/kinds/relations';
import type { KubeObject } from '@/lib/kube/object';
import { apiVersionOf } from '@/lib/kube/reference';
import type { Readers } from '@/lib/query/readers';
import { objectIn } from '@/lib/scatter/portable';
import type { Reader, ScatterGather } from '@/lib/scatter/scatter-gather';
import { frontOf } from './front';
import { lookUp, type Found, type Lookup } from './lookups';
import { Neighbourhood } from './neighbourhood';
import { childrenOf, ownersOf } from './ownership';
import { followPointers } from './pointers';

/** The interpreter's answer to InterpretDependency, if it has one for the kind. */
export type InterpretDependencies = (
  kind: KindInfo,
  object: KubeObject,
) => Promise<Interpretation | undefined>;

/** What stands around one object in its cluster. The kinds that it names start being cached there. */
export function graphReader(
  readers: Readers,
  shards: ScatterGather,
  interpret: InterpretDependencies,
): Reader<ObjectRequest, Graph> {
  const gather = shards.read(
    'graph',
    (request: { cluster: string; lookups: Lookup[] }, { permissions }) =>
      lookUp(readers, request, permissions),
  );
  return async (request, caller) => {
    const { cluster, name } = request;
    const member = readers.clusters.get(cluster);
    const info = await readers.findKind(request.kind);
    if (info.namespaced && !request.namespace) {
      throw new ApiError('bad-request', `namespace is required: ${info.id} are namespaced.`);
    }
    const namespace = info.namespaced ? request.namespace : '';
    await demand(caller.permissions, cluster, { verb: 'get', kind: info.id, namespace, name });

    const around = new Neighbourhood(readers.directory, (lookups) =>
      gather({ cluster, lookups }, caller),
    );
    const found = await around.settle(() => around.find(info, namespace, name, true));
    if (!found) {
      const relations = { owners: [], children: [], targets: [], front: [], dependencies: [] };
      const subject = await around.settle(() => around.lacking(info, namespace, name));
      return { subject, relations, problems: [], coverage: around.coverage };
    }
    const served = member.catalog?.resources.get(info.id);
    const type = { kind: info.kind, apiVersion: served && apiVersionOf(served) };
    const object = { ...type, ...objectIn(found.json!) };
    const interpreted = await interpret(info, object);
    const drawn = await around.settle(() => draw(around, found, object, interpreted));
    return { ...drawn, coverage: around.coverage };
  };
}

function draw(
  around: Neighbourhood,
  found: Found,
  object: KubeObject,
  interpreted: Interpretation | undefined,
): Omit<Graph, 'coverage'> {
  const { kind, namespace } = found;
  const failure = interpreted?.error?.message;
  const problems = failure ? [`Its dependencies cannot be worked out: ${failure}`] : [];
  const dependencies = ((interpreted?.results?.dependencies ?? []) as Dependency[]).map((one) => ({
    ...one,
    isOptional: isOptionalIn(object, one),
  }));
  const targets = relationsOf(kind).targets?.(object) ?? [];
  const relations = {
    owners: ownersOf(around, found),
    front: frontOf(around, found, object),
    dependencies: followPointers(around, dependencies, namespace, problems),
    targets: followPointers(around, targets, namespace, problems),
    children: childrenOf(around, found),
  };
  return { subject: around.node(found), relations, problems };
}
