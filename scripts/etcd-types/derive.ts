import { readFileSync } from 'node:fs';
import type { RealCluster } from '@/e2e/support/servers/real-fleet';
import { kindId } from '@/lib/kube/reference';
import { Discovery } from '@/lib/sources/api-server/discovery';
import type { BuiltInKind, TypeTable } from '@/lib/sources/etcd/decoding/type-table';
import { ClusterClient } from '@/lib/sources/transport/client';
import { messagesIn, tagsIn } from './binary';
import { messageTable, shortName, type Schema } from './table';

interface TypedSchema extends Schema {
  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
}

/** CRDs are stored as JSON, and their schemas have a JSON form of their own. */
const NEVER_PROTOBUF = 'customresourcedefinitions.apiextensions.k8s.io';

async function schemasOf(cluster: RealCluster): Promise<Map<string, TypedSchema>> {
  type Document = { paths: object; components?: { schemas?: Record<string, TypedSchema> } };
  const read = async (path: string) => (await cluster.request<Document>('GET', path)).json;
  const schemas = new Map<string, TypedSchema>();
  for (const path of Object.keys((await read('/openapi/v3')).paths)) {
    const { components } = await read(`/openapi/v3/${path}`);
    for (const [name, schema] of Object.entries(components?.schemas ?? {})) {
      schemas.set(shortName(name), schema);
    }
  }
  return schemas;
}

async function storedKindsOf({ url, ca, token }: RealCluster) {
  const lifetime = new AbortController();
  const get = async () => ({ headers: { authorization: `Bearer ${token}` }, generation: 0 });
  const endpoint = { server: url, certificateAuthority: ca };
  const client = new ClusterClient(
    endpoint,
    { get, rejected() {}, accepted() {} },
    lifetime.signal,
  );
  const catalog = await new Discovery(client)
    .refresh(lifetime.signal)
    .finally(() => lifetime.abort());
  return [...catalog.resources.values()].filter(({ watchable }) => watchable);
}

/**
 * Derives the table from the kube-apiserver at this path. `cluster` must run that program, without
 * CRDs.
 */
export async function deriveTable(program: string, cluster: RealCluster): Promise<TypeTable> {
  const binary = readFileSync(program);
  const messages = messagesIn(binary);
  if (messages.size === 0) throw new Error(`${program} embeds no protobuf descriptors.`);
  const schemas = await schemasOf(cluster);

  const kinds = (await storedKindsOf(cluster)).map((found): BuiltInKind => {
    const { group, version, resource, kind, namespaced, singular, shortNames, details } = found;
    const [message = ''] =
      [...schemas].find(([, schema]) =>
        schema['x-kubernetes-group-version-kind']?.some(
          (one) => one.group === group && one.version === version && one.kind === kind,
        ),
      ) ?? [];
    if (!message) throw new Error(`OpenAPI has no schema for ${kindId(found)}.`);
    return {
      group,
      version,
      resource,
      kind,
      namespaced,
      singular,
      shortNames,
      categories: details?.categories ?? [],
      message: kindId(found) === NEVER_PROTOBUF ? '' : message,
    };
  });
  const roots = [...messages.keys()].filter((name) =>
    kinds.some(({ message }) => message === shortName(name)),
  );
  const { json } = await cluster.request<{ major: string; minor: string }>('GET', '/version');
  return {
    kubernetes: `${json.major}.${json.minor}`,
    kinds: kinds.sort((left, right) => (kindId(left) < kindId(right) ? -1 : 1)),
    messages: messageTable(roots, { messages, schemas, tags: tagsIn(binary) }),
  };
}
