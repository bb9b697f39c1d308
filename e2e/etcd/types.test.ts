import { afterAll, beforeAll, expect, test } from 'vitest';
import { findPrograms } from '@/e2e/support/servers/programs';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';
import { parseLosslessJson, stringifyLosslessJson } from '@/lib/kube/json';
import { apiVersionOf, kindId, resourcePath } from '@/lib/kube/reference';
import { withoutSecretValues } from '@/lib/kube/secrets/secret';
import { TYPES } from '@/lib/sources/etcd/decoding/built-in-kinds';
import { decodeStored } from '@/lib/sources/etcd/decoding/stored-object';
import { folderOf } from '@/lib/sources/etcd/store-layout';
import { deriveTable } from '@/scripts/etcd-types/derive';

// Objects with every field are put straight into etcd. The API server then writes each one as JSON
// and as protobuf, and the second must decode to the first.

const KINDS = TYPES.kinds.filter(({ message }) => message !== '');
const AS_PROTOBUF = { headers: { accept: 'application/vnd.kubernetes.protobuf' } };

const SET = {
  string: '127.0.0.1',
  bool: true,
  int32: -7,
  int64: 2n ** 62n + 1n,
  bytes: 'AP8=',
  Time: '1969-02-03T04:05:06Z',
  MicroTime: '2020-02-03T04:05:06.000120Z',
  Quantity: '1500m',
  IntOrString: '25%',
  ExtraValue: ['a', ''],
  FieldsV1: { 'f:spec': {} },
  RawExtension: { large: -(2n ** 63n), list: [null] },
};
const ZERO = {
  string: '',
  bool: false,
  int32: 0,
  int64: 0,
  bytes: '',
  Quantity: '0',
  IntOrString: 0,
  ExtraValue: [],
  FieldsV1: {},
};

/** Messages are filled in down to this depth, and all else comes from `leaves`. */
function filled(type, leaves, depth) {
  if (type.startsWith('[]') || type.startsWith('{}')) {
    const item = filled(type.slice(2), leaves, depth);
    if (item === undefined) return undefined;
    return type.startsWith('[]') ? [item] : { ключ: item };
  }
  const fields = TYPES.messages[type];
  if (!fields) return leaves[type];
  if (depth === 0) return undefined;
  const parts = fields.map(([, name, inner]) =>
    name ? { [name]: filled(inner, leaves, depth - 1) } : filled(inner, leaves, depth),
  );
  return Object.assign({}, ...parts);
}

function variantsOf(message) {
  const variants = new Map([
    ['set', filled(message, SET, Infinity)],
    ['zero', filled(message, ZERO, Infinity)],
  ]);
  // At each depth, the messages at the edge lack all their fields.
  for (let depth = 1, last = ''; ; depth++) {
    const hollow = filled(message, {}, depth);
    if (JSON.stringify(hollow) === last) return variants;
    last = JSON.stringify(hollow);
    variants.set(`hollow-${depth}`, hollow);
  }
}

let fleet;
let cluster;
beforeAll(async () => {
  fleet = await startRealFleet({ clusters: ['real'] });
  cluster = fleet.cluster('real');
  // A value that it cannot read stops the server's own watch of a kind, so it never acts on ours.
  const folders = new Set(KINDS.map(folderOf));
  await fleet.etcd.putAll([...folders].map((folder) => [`/real/${folder}/default/stop`, 'stop']));
});
afterAll(() => fleet?.stop());

test('the committed table is what the generator derives from the API server', async () => {
  const programs = await findPrograms(['kube-apiserver']);
  expect(await deriveTable(programs['kube-apiserver'], cluster)).toEqual(TYPES);
});

test.each(KINDS.map((kind) => [kindId(kind), kind]))(
  'the protobuf of %s decodes to its JSON, whichever fields are set, zero or missing',
  async (id, kind) => {
    const namespace = kind.namespaced ? 'default' : '';
    const stored =
      id === 'events.events.k8s.io' ? KINDS.find((one) => kindId(one) === 'events') : kind;
    const variants = variantsOf(stored.message);
    await fleet.etcd.putAll(
      [...variants].map(([name, fields]) => [
        ['/real', folderOf(kind), namespace, name].filter(Boolean).join('/'),
        stringifyLosslessJson({
          ...fields,
          apiVersion: apiVersionOf(stored),
          kind: kind.kind,
          metadata: { ...fields.metadata, name, namespace },
        }),
      ]),
    );
    for (const name of variants.keys()) {
      const [json, protobuf] = await Promise.all([
        cluster.request('GET', resourcePath(kind, namespace, name)),
        cluster.request('GET', resourcePath(stored, namespace, name), undefined, AS_PROTOBUF),
      ]);
      expect(json.status, json.text).toBe(200);
      expect(protobuf.text).toMatch(/^k8s\0/);
      const sent = parseLosslessJson(json.text);
      const decoded = decodeStored(protobuf.bytes, Number(sent.metadata.resourceVersion), kind);
      expect(decoded).toMatchObject({ lacksFields: false });
      expect
        .soft(parseLosslessJson(`${decoded.bytes}`), name)
        .toEqual(id === 'secrets' ? withoutSecretValues(sent) : sent);
    }
  },
);
