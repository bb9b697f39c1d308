import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { inClusterConfig } from './in-cluster';

const POD = { KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '6443' };

function serviceAccount() {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  return scratchFolder(lifetime.signal);
}

test("a pod connects with its account's CA, namespace and rotating token file", () => {
  const { folder, write } = serviceAccount();
  write('ca.crt', 'the authority');
  write('namespace', 'tools\n');
  expect(inClusterConfig(POD, folder).apiServer).toEqual({
    endpoint: { server: 'https://[::1]:6443', certificateAuthority: 'the authority' },
    user: { tokenFile: join(folder, 'token') },
    namespace: 'tools',
  });
});

test('outside a pod, or without a mounted account, the error says what is missing', () => {
  const { folder } = serviceAccount();
  expect(() => inClusterConfig({}, folder)).toThrow('KUBERNETES_SERVICE_HOST');
  expect(() => inClusterConfig(POD, folder)).toThrow('ca.crt: it does not exist');
});
