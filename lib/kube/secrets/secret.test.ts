import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { holdsSecret, safeSecretMetadata, withoutSecretValues } from './secret';
import { HIDDEN_MANIFEST } from './secret-manifest';

const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, data: { a: 'eA==' } };
const json = JSON.stringify(secret);
const yaml = 'apiVersion: v1\nkind: Secret\nstringData:\n  a: x\n';
const apiVersion = 'work.karmada.io/v1alpha1';

test.each([
  ['JSON', json],
  ['escaped JSON', JSON.stringify(json)],
  ['YAML', yaml],
  ['flow YAML', '{kind: Secret, data: {a: eA==}}'],
  ['a URL', encodeURIComponent(json)],
  ['base64', btoa(json)],
  ['base64 of the values alone', btoa('{"password":"x"}')],
  ['hex', Buffer.from(json).toString('hex')],
  ['gzip in base64', gzipSync(json).toString('base64')],
  ['gzip in wrapped base64', gzipSync(json).toString('base64').replace(/.{60}/g, '$&\n')],
  ['gzip in hex', gzipSync(json).toString('hex')],
  ['deflate in base64url', deflateSync(json).toString('base64url')],
  ['brotli in base64', brotliCompressSync(json).toString('base64')],
])("an annotation with a Secret's manifest as %s is dropped", (_, copy) => {
  const metadata = { name: 'db', annotations: { 'tool.example/state': copy } };
  expect(safeSecretMetadata(metadata)).toEqual({ name: 'db' });
});

test("a Secret's ordinary annotations are kept", () => {
  const annotations = {
    'kubernetes.io/service-account.uid': '7f9c24e8-3b12-4fef-91e0-56a2d5a1c0de',
    'cert-manager.io/alt-names': 'shop.example.com,checkout.payments.svc.cluster.local',
    role: 'arn:aws:iam::123456789012:role/AmazonEKSClusterAutoscalerRole2',
    checksum: '9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08',
    note: 'Rotated by the platform team; see https://wiki.example.com/runbooks/database-passwords',
  };
  expect(safeSecretMetadata({ name: 'db', annotations })).toEqual({ name: 'db', annotations });
});

test('a Secret within a custom resource loses its values, wherever and however it is held', () => {
  const settings = { apiVersion: 'v1', kind: 'ConfigMap', data: { a: 'b' } };
  const work = {
    apiVersion,
    metadata: { name: 'a', annotations: { team: 'shop', copy: gzipSync(json).toString('base64') } },
    spec: { manifests: [settings, secret], raw: yaml },
    status: { atProvider: { manifest: { ...secret, stringData: { b: 'y' } } } },
  };
  const blank = { ...secret, data: { a: '' } };
  const hidden = withoutSecretValues(work);
  expect(hidden).toEqual({
    apiVersion,
    metadata: { name: 'a', annotations: { team: 'shop' } },
    spec: { manifests: [settings, blank], raw: HIDDEN_MANIFEST },
    status: { atProvider: { manifest: { ...blank, stringData: { b: '' } } } },
  });
  expect(holdsSecret(hidden)).toBe(true);
});

test('a reference to a Secret is no Secret', () => {
  const gateway = {
    apiVersion,
    metadata: { name: 'a' },
    spec: { refs: [{ kind: 'Secret', name: 'tls' }] },
  };
  expect(withoutSecretValues(gateway)).toBe(gateway);
});

const patch = '- op: replace\n  path: /data/password\n  value: eA==\n';
const carrying = (spec) => ({ apiVersion, metadata: { name: 'a' }, spec });

test.each([
  ['a comment after its field', 'kind: Secret\nstringData: # creds\n  a: x\n'],
  ['values that are not indented', 'kind: Secret\nstringData:\na: x'],
  ['a field that is indented too far', 'kind: Secret\nmetadata:\n  stringData:\n    a: x'],
  ['a later document', `kind: ConfigMap\n---\n${yaml}`],
  ['a text within the text', `extra: ${JSON.stringify(yaml)}`],
  ['a merged mapping', 'a: &a {kind: Secret}\nb: {<<: *a, data: {a: eA==}}'],
  ['a template', '{{- if .Values.a }}\nkind: Secret\ndata:\n{{ toYaml .Values.b }}\n{{- end }}'],
  ['a script', `cat <<EOF | kubectl apply -f -\n${yaml}EOF`],
  ['JSON', json],
  ['base64', btoa(yaml)],
  ['base64 at another offset', btoa(`\n${yaml}`)],
  ['wrapped base64', btoa(`\n\n${yaml}${'#'.repeat(99)}`).replace(/.{64}/g, '$&\n')],
  ['base64 within YAML', `content: ${btoa(yaml)}\nencoding: b64`],
  ['gzip', gzipSync(yaml).toString('base64')],
  ['gzip within YAML', `content: ${gzipSync(yaml).toString('base64')}\nencoding: base64+gz`],
  [
    'gzip before other words',
    `${gzipSync(`${yaml} `).toString('base64').replace(/=/g, '')}\n${'word '.repeat(20)}`,
  ],
  ['gzip that unpacks without end', gzipSync(' '.repeat(2 ** 24) + yaml).toString('base64')],
  ['a patch', `patches:\n- target: {kind: Secret}\n  patch: ${JSON.stringify(patch)}`],
])('a text that holds a Secret with %s is hidden', (_, values) => {
  expect(withoutSecretValues(carrying({ values }))).toEqual(carrying({ values: HIDDEN_MANIFEST }));
});

test("a patch of a Secret's values is hidden, and one of its labels is not", () => {
  const target = { kind: 'Secret', name: 'db' };
  const labels = { target, patch: '- op: add\n  path: /metadata/labels/a\n  value: b' };
  const patches = (text, value) => [
    { target, patch: text },
    { target, patch: [{ op: 'add', path: '/data/a', value }] },
    labels,
  ];
  expect(withoutSecretValues(carrying({ patches: patches(patch, 'eA==') }))).toEqual(
    carrying({ patches: patches(HIDDEN_MANIFEST, HIDDEN_MANIFEST) }),
  );
});

test('a reference to a Secret beside unrelated data is no Secret, in YAML or in JSON', () => {
  const inYaml = 'certificateRefs:\n- kind: Secret\n  name: tls\npersistence: {data: {size: 10Gi}}';
  const inJson = JSON.stringify({ refs: [{ kind: 'Secret' }], data: { size: '10Gi' } });
  for (const values of [inYaml, inJson, btoa(inYaml), gzipSync(inJson).toString('base64')])
    expect(holdsSecret(carrying({ values }))).toBe(false);
});
