import { expect, test } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { SourceError } from '@/lib/sources/source-error';
import { examine } from './examine';

async function adviceAfter(code, origin) {
  const apiServer = { endpoint: { server: 'https://127.0.0.1' }, user: { tokenFile: 'token' } };
  const client = { json: () => Promise.reject(new SourceError(code, 'It failed.')) };
  const finding = await examine({ name: 'a', origin, apiServer }, () => client, [], testSignal());
  return finding.advice;
}

test.each([
  ['unauthorized', /ServiceAccount/],
  ['server', /NetworkPolicies/],
])('with --in-cluster, the advice for "%s" is about the pod', async (code, aboutPod) => {
  expect(await adviceAfter(code, 'in-cluster')).toMatch(aboutPod);
  expect(await adviceAfter(code, 'clusters.yaml')).toMatch(/kubeconfig/);
});
