import { demand } from '@/lib/access/scope';
import { ApiError } from '@/lib/api/errors';
import type { Graph } from '@/lib/api/features/graph';
import type { Dependency } from '@/lib/api/features/interpreter-operations';
import type { Interpretation } from '@/lib/api/features/interpreters';
import { objectRequest } from '@/lib/api/parameters';
import type { Interpreters } from '@/lib/interpreter/interpreters';
import { isOptionalIn, relationsOf } from '@/lib/kinds/relations';
import type { KubeObject } from '@/lib/kube/object';
import { apiVersionOf } from '@/lib/kube/reference';
import { type Services, operation } from '@/lib/operations/operation';
import { objectIn } from '@/lib/scatter/portable';
import { readPart } from '@/lib/scatter/scatter-gather';
import { lookUp, type Found, type Lookup } from './lookups';
import { Neighbourhood } from './neighbourhood';
import { followPointers } from './pointers';
import { frontOf, childrenOf, ownersOf } from './relations';

interface GraphServices extends Services {
  interpreters: Pick<Interpreters, 'explain'>;
}

/** The kinds that the object refers to start being cached in its cluster. */
export const graph = operation({
  summary: 'The owners, children and other relations of one object.',
  input: objectRequest,
  isShared: true,
  parts: {
    lookUp: readPart(
      (request: { cluster: string; lookups: Lookup[] }, { permissions }, { readers }: Services) =>
        lookUp(readers, request, permissions),
    ),
  },
  async run(request, { ask, caller }, { readers, interpreters }: GraphServices): Promise<Graph> {
    const { cluster, name } = request;
    const target = readers.clusters.get(cluster);
    const info = await readers.findKind(request.kind);
    if (info.namespaced && !request.namespace) {
      throw new ApiError('bad-request', `namespace is required: ${info.id} are namespaced.`);
    }
    const namespace = info.namespaced ? request.namespace : '';
    await demand(caller.permissions, cluster, { verb: 'get', kind: info.id, namespace, name });

    const around = new Neighbourhood(readers.directory, (lookups) =>
      ask.lookUp({ cluster, lookups }, caller),
    );
    const found = await around.settle(() => around.find(info, namespace, name, true));
    if (!found) {
      const relations = { owners: [], children: [], targets: [], front: [], dependencies: [] };
      const subject = await around.settle(() => around.lacking(info, namespace, name));
      return { subject, relations, problems: [], coverage: around.coverage };
    }
    const served = target.catalog?.resources.get(info.id);
    const type = { kind: info.kind, apiVersion: served && apiVersionOf(served) };
    const object = { ...type, ...objectIn(found.json!) };
    const interpreted = (await interpreters.explain(info, object)).operations.InterpretDependency;
    const drawn = await around.settle(() => draw(around, found, object, interpreted));
    return { ...drawn, coverage: around.coverage };
  },
  topic: {},
});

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
