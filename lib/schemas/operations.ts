import type { Caller } from '@/lib/access/caller';
import { type Fields, fieldsRequest, type FieldsRequest } from '@/lib/api/features/fields';
import { isSecretKind } from '@/lib/kube/secrets/secret';
import { operation, partAndMerge, type Services } from '@/lib/operations/operation';
import { sumOf } from '@/lib/scatter/aggregate';
import type { ShardResults } from '@/lib/scatter/shard-results';
import type { ApiSchemas } from './api-schemas';
import { bestFields, completePath, type RankedField } from './complete';
import type { ObjectSamples } from './object-samples';

interface SchemaServices extends Services {
  apiSchemas: ApiSchemas;
  objectSamples: ObjectSamples;
}

type FieldsPart = Omit<Fields, 'items'> & { items: RankedField[] };

async function readFields(
  request: FieldsRequest,
  caller: Caller,
  { readers, apiSchemas, objectSamples }: SchemaServices,
): Promise<FieldsPart> {
  readers.checkClusters(request);
  const kind = await readers.findKind(request.kind);
  const open = () => readers.startAndOpen(kind, request, caller.permissions);
  const { state, shape } = await apiSchemas.find(open());
  const reader = open();
  const values = objectSamples.of(reader);
  const root = { path: '', name: '', description: '', shape, values, isSecret: isSecretKind(kind) };
  return {
    kind: kind.id,
    items: completePath(root, request.prefix),
    schema: state,
    sampled: values.length,
    coverage: reader.objectCoverage(),
  };
}

function mergeFields(results: ShardResults<FieldsPart>): Fields {
  const { own, parts } = results;
  const byPath = new Map<string, RankedField>();
  for (const field of parts.flatMap(({ items }) => items)) {
    const first = byPath.get(field.path) ?? field;
    byPath.set(field.path, {
      ...first,
      type: first.type === 'any' ? field.type : first.type,
      description: first.description || field.description,
      example: first.example ?? field.example,
      isSeen: first.isSeen || field.isSeen,
    });
  }
  const states = parts.map(({ schema }) => schema);
  return {
    kind: own.kind,
    items: bestFields([...byPath.values()]).map(({ rank, depth, ...field }) => field),
    schema: (['loading', 'read'] as const).find((state) => states.includes(state)) ?? 'none',
    sampled: sumOf(parts, ({ sampled }) => sampled),
    coverage: results.cover(({ coverage }) => coverage),
  };
}

export const fields = operation({
  summary:
    "The field paths that complete a prefix, from a kind's schema and a sample of its objects.",
  input: fieldsRequest,
  isShared: true,
  ...partAndMerge(readFields, mergeFields),
});
