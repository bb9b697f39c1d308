import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { HIDDEN_MANIFEST, holdsSecret, safeSecretMetadata, withoutSecretValues } from './secret';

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
