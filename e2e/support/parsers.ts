import { Seal } from '@/lib/access/signin/seal';
import { readItems } from '@/lib/actions/apply/manifest';
import { LIMITS } from '@/lib/api/limits';
import { systemClock } from '@/lib/async/clock';
import { asGoPrintsUrl } from '@/lib/controllers/definitions/event-source/derive';
import { csvLine } from '@/lib/formats/csv';
import { labelSelectorOf } from '@/lib/formats/label-selectors';
import { parseQuery } from '@/lib/formats/query-syntax';
import { Continuations } from '@/lib/gateway/reads/continuations';
import { versionsOf } from '@/lib/gateway/sharded/vector';
import { CLUSTER_ANNOTATION } from '@/lib/gateway/wire/identity';
import { readOptionsOf } from '@/lib/gateway/wire/read-options';
import { sequenceAskedFor } from '@/lib/gateway/wire/resource-version';
import { parseRoute } from '@/lib/gateway/wire/route';
import { restoreBody } from '@/lib/gateway/writes/restore';
import { scriptProblem } from '@/lib/interpreter/lua/syntax';
import { matchesGlob, parseGlob } from '@/lib/kube/glob';
import { parseFieldSelector } from '@/lib/kube/selectors/field-selector';
import { compileJsonPath } from '@/lib/kube/selectors/jsonpath';
import { parseDuration } from '@/lib/kube/values/duration';
import { canonicalQuantity } from '@/lib/kube/values/exact-quantity';
import { compareImageVersions, parseImage } from '@/lib/kube/values/image';
import { parseQuantity } from '@/lib/kube/values/quantity';
import { splitLines, toLogLine } from '@/lib/logs/lines';
import { JsonSplitter } from '@/lib/sources/api-server/json-splitter';
import { readWatchEvents } from '@/lib/sources/api-server/watch-events';
import { BUILT_IN_KINDS } from '@/lib/sources/etcd/decoding/built-in-kinds';
import { decodeStored } from '@/lib/sources/etcd/decoding/stored-object';
import { rangeReply, watchReply } from '@/lib/sources/etcd/messages';
import { StoreLayout } from '@/lib/sources/etcd/store-layout';
import { parseKubeconfig } from '@/lib/sources/kubeconfig/definitions';
import { encodeMessage, KUBERNETES_MAGIC } from '@/lib/sources/protobuf';
import { keyLayout } from '@/lib/storage/key-layout';
import { readManifests } from '@/lib/yaml/manifests';
import { planOf } from './pod-model';

/** One of our own parsers, with sound input for the fuzz test to damage and the benchmark to stretch. */
export interface Parser {
  samples: (string | Buffer)[];
  parse(input: Buffer): unknown;
  /** The most bytes that can reach it, where that is less than a request's body. */
  limit?: number;
}

const ofText = (parse: (text: string) => unknown) => (input: Buffer) => parse(input.toString());

async function* inChunks(input: Buffer): AsyncGenerator<Buffer> {
  for (let at = 0, size = 1; at < input.length; size = Math.min(size * 3, 16_384)) {
    yield input.subarray(at, (at += size));
  }
}

const METADATA = {
  name: 'a',
  resourceVersion: 'e1.2.3',
  annotations: { [CLUSTER_ANNOTATION]: 'eu' },
};
const OBJECT = {
  metadata: { ...METADATA, managedFields: [{ f: '}' }] },
  spec: { list: [{ k: 'v' }, 1] },
};
const STORED_POD = Buffer.concat([
  KUBERNETES_MAGIC,
  encodeMessage({
    1: encodeMessage({ 1: 'v1', 2: 'Pod' }),
    2: encodeMessage({
      1: encodeMessage({
        1: 'a',
        6: 'e1.2.3',
        8: encodeMessage({ 1: 17e8 }),
        12: encodeMessage({ 1: 'k', 2: 'v' }),
      }),
      2: encodeMessage({ 2: encodeMessage({ 1: 'app', 6: encodeMessage({ 3: 80 }) }) }),
    }),
  }),
]);
const ENTRY = encodeMessage({ 1: '/registry/pods/a', 3: 7, 5: STORED_POD });
const HEADER = encodeMessage({ 1: 1, 3: 7 });
const TO = { cluster: 'eu', isInferred: true };

const seal = new Seal('secret', 'test');
const lists = new Continuations(systemClock, AbortSignal.abort());
const layouts = ['/registry/{resource}/clusters/{cluster}', '/{cluster}/{resource}'].map(
  (one) => new StoreLayout(one),
);
const HEADER_BYTES = 128 * 1024;

export const PARSERS: Record<string, Parser> = {
  q: {
    samples: [
      'cart "a b" -ns:shop,pay* restarts>=5 age<1h30m label:app=web,x!=y',
      'label:"a in (b)" image:*:1',
    ],
    parse: ofText((q) => [parseQuery(q), planOf({ q })]),
    limit: LIMITS.queryBytes,
  },
  sort: {
    samples: ['-restarts, name,health'],
    parse: ofText((sort) => planOf({ sort })),
    limit: LIMITS.queryBytes,
  },
  'a manifest to apply': {
    samples: [
      'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  annotations: {b: c}\ndata:\n  d: ZQ==\n  f: (empty)',
      '{"kind": "List", "items": [{"apiVersion": "a.b/v1", "kind": "C", "metadata": {"name": "d"}}]}',
    ],
    parse: ofText(readItems),
  },
  'label selector': {
    samples: ['a.io/b=c, d notin (e, f),!g,h!=i'],
    parse: ofText(labelSelectorOf),
    limit: LIMITS.queryBytes,
  },
  'field selector': {
    samples: ['metadata.name!=a\\,b,spec.x==c'],
    parse: ofText(parseFieldSelector),
    limit: LIMITS.queryBytes,
  },
  glob: {
    samples: ['a*b**a*c'],
    parse: ofText((text) => matchesGlob(parseGlob(text), 'ab'.repeat(120))),
    limit: LIMITS.queryBytes,
  },
  quantity: { samples: ['1.50Gi', '-12e-3', '100m'], parse: ofText(parseQuantity) },
  'exact quantity': { samples: ['1.50Gi', '-12e-3', '100m'], parse: ofText(canonicalQuantity) },
  duration: { samples: ['1d2h3.5m4s'], parse: ofText(parseDuration) },
  image: {
    samples: ['example.com:5000/a/b:v1.2.3-rc.1@sha256:abc'],
    parse: ofText((text) => compareImageVersions(parseImage(text).version, '1.2.0')),
  },
  URL: { samples: ['HTTPS://u:p@[::1]:80/a%20b/../c?d=e f#g'], parse: ofText(asGoPrintsUrl) },
  JSONPath: {
    samples: ['.spec.list[?(@.k=="v")].k', ".metadata['a\\.b']..k[0:2:1,-1][*]"],
    parse: ofText((text) => compileJsonPath(text)(OBJECT)),
  },
  'storage key': {
    samples: ['/core/pods/clusters/a%2Fb/shop/c'],
    parse: ofText(keyLayout({ group: '', resource: 'pods' }).identityOf),
  },
  'etcd key': {
    samples: ['/registry/pods/clusters/eu/shop/a', '/eu/a.io/clusters/shop/a'],
    parse: (key) => layouts.map((layout) => layout.parsePrefix(key.toString('latin1'))),
  },
  'list framing': {
    samples: [JSON.stringify({ kind: 'List', items: [OBJECT, OBJECT], metadata: {} })],
    async parse(input) {
      const splitter = new JsonSplitter(/"items"\s*:\s*$/, 1);
      for await (const chunk of inChunks(input)) splitter.push(chunk);
      return splitter.finish();
    },
  },
  'watch framing': {
    samples: [`${JSON.stringify({ type: 'ADDED', object: OBJECT })}\n`.repeat(2)],
    async parse(input) {
      for await (const events of readWatchEvents(inChunks(input))) void events;
    },
  },
  'log framing': {
    samples: ['2026-01-02T03:04:05.678+01:00 \x1b[31mred\x1b]0;title\x07 é\r\nnext'],
    async parse(input) {
      for await (const lines of splitLines(inChunks(input)))
        lines.map((line) => toLogLine(line, ''));
    },
  },
  'CSV cell': { samples: ['=a;\t "+b",\n@c\n d'], parse: ofText((text) => csvLine([text])) },
  '/k8s address': {
    samples: [
      '/k8s/clusters/a%2Fb/apis/apps/v1/watch/namespaces/x/deployments/y/scale?limit=5&timeoutSeconds=3',
    ],
    parse: ofText((text) => {
      const [path, query] = text.split('?');
      return [parseRoute(path!, () => true), readOptionsOf(new URLSearchParams(query), false)];
    }),
    limit: HEADER_BYTES,
  },
  'resource version': {
    samples: ['e1.22.333', 'v1s2x3s4.6'],
    parse: ofText((text) =>
      sequenceAskedFor(text.startsWith('v') ? versionsOf(text, 2)(0) : text, 'e1'),
    ),
    limit: HEADER_BYTES,
  },
  'continue token': {
    samples: [`${'ab'.repeat(12)}-500`],
    parse: ofText((text) => lists.resume(text, '')),
    limit: HEADER_BYTES,
  },
  'sealed token': {
    samples: ['c2VhbGVkIHRleHQgdGhhdCBub2JvZHkgaGFzIHNlYWxlZA'],
    parse: ofText((text) => seal.open(text)),
    limit: HEADER_BYTES,
  },
  'written JSON': {
    samples: [
      JSON.stringify(OBJECT, null, 1),
      JSON.stringify(
        [{ op: 'test', path: '/metadata/resourceVersion', value: 'e1.2.3' }, { value: METADATA }],
        null,
        1,
      ),
    ],
    parse: (input) => restoreBody(input, 'application/json', TO),
  },
  'written protobuf': {
    samples: [STORED_POD],
    parse: (input) => restoreBody(input, 'protobuf', TO),
  },
  'stored object': {
    samples: [STORED_POD, JSON.stringify(OBJECT)],
    parse: (input) => decodeStored(input, 7, BUILT_IN_KINDS.get('pods')!),
  },
  'etcd reply': {
    samples: [
      encodeMessage({ 1: HEADER, 2: ENTRY }),
      encodeMessage({ 1: HEADER, 11: encodeMessage({ 2: ENTRY }) }),
    ],
    parse: (input) => [rangeReply(input, 1), watchReply(input)],
  },
  manifests: {
    samples: [
      'kind: List\nitems:\n- &a {b: 0x1f, "c": [1e3]}\n- <<: *a\n  d: |\n    e\n---\nf: 1 # g\n',
      '{"a": 1}\n {"b": 2}',
    ],
    parse: ofText(readManifests),
  },
  kubeconfig: {
    samples: [
      'clusters:\n- name: a\n  cluster: {server: b}\nusers: [{name: c, user: {exec: {command: d}}}]\n',
    ],
    parse: (input) => parseKubeconfig('file', input, () => undefined),
  },
  Lua: {
    samples: [
      'function InterpretHealth(o)\n  for i, v in pairs(o.a) do x = {[i] = (v .. "b")} end -- c\nend',
    ],
    parse: ofText((text) => scriptProblem(text, 'InterpretHealth')),
    limit: LIMITS.scriptBytes,
  },
};

/** Repeats the `width` bytes at `at` until the sample has about this size. */
export function stretched(sample: Buffer, at: number, width: number, size: number): Buffer {
  const piece = sample.subarray(at, at + width);
  const run = Buffer.alloc(size - (size % piece.length), piece);
  return Buffer.concat([sample.subarray(0, at), run, sample.subarray(at)]);
}

/**
 * Returns the error if the parser crashed. An error with the parser's own message is a refusal, not
 * a crash.
 */
export async function crashOf({ parse }: Parser, input: Buffer): Promise<unknown> {
  try {
    await parse(input);
    return undefined;
  } catch (error) {
    const isEngines = [TypeError, RangeError, SyntaxError, URIError].some(
      (type) => error instanceof type,
    );
    return error instanceof Error && error.message !== '' && !isEngines ? undefined : error;
  }
}
