import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { run } from '@/e2e/support/commands';
import { base64, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { EXEC_VERSION, printToken, writePlugin } from '@/e2e/support/plugins';
import { startProduct } from '@/e2e/support/product/product';
import { clusterOf } from '@/e2e/support/product/product-views';
import { startOidcIssuer } from '@/e2e/support/servers/oidc-issuer';
import { findPrograms } from '@/e2e/support/servers/programs';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';

/** Each context, and who the server must take it for. */
const IDENTITIES = {
  'a token': 'ann',
  'a token file': 'bob',
  'a token file beside a token': 'bob',
  'certificate data': 'carol',
  'certificate files': 'carol',
  'a plugin that gives a token': 'ann',
  'the same plugin with other arguments': 'bob',
  'a plugin that gives a certificate': 'carol',
  'a plugin that asks for its cluster': 'ann',
  'a token beside a plugin': 'ann',
  'a certificate beside a plugin': 'carol',
  impersonation: 'zoë',
  'an OIDC token that has to be refreshed': 'oidc:dora',
};

const EXTENSION = { audience: 'fleet', port: 8000, strict: true };

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
let fleet, real, product, kubeconfig, unused, issuer;

beforeAll(async () => {
  issuer = await startOidcIssuer('dora', lifetime.signal);
  const apiServerFlags = [
    `--oidc-issuer-url=${issuer.url}`,
    `--oidc-ca-file=${scratch.write('keys/issuer.crt', issuer.ca)}`,
    `--oidc-client-id=${issuer.clientId}`,
    '--oidc-username-prefix=oidc:',
  ];
  fleet = await startRealFleet({ clusters: ['real'], users: ['ann', 'bob'], apiServerFlags });
  real = fleet.cluster('real');
  await real.kubectl([
    'create',
    'clusterrole',
    'reader',
    '--verb=list,watch',
    '--resource=namespaces',
  ]);
  const groups = ['--group=readers', '--group=system:authenticated'];
  await real.kubectl([
    'create',
    'clusterrolebinding',
    'readers',
    '--clusterrole=reader',
    ...groups,
  ]);

  const [ann, bob] = ['ann', 'bob'].map((user) => real.tokenOf(user));
  const { cert, key } = await fleet.ca.issueClient('carol');
  const files = { 'ca.crt': real.ca, 'carol.crt': cert, 'carol.key': key, bob: `${bob}\n`, ann };
  for (const [name, content] of Object.entries(files)) scratch.write(`keys/${name}`, content);
  scratch.write('keys/rotating', 'expired');
  const status = { clientCertificateData: cert, clientKeyData: key };
  scratch.write(
    'carol.json',
    JSON.stringify({ apiVersion: EXEC_VERSION, kind: 'ExecCredential', status }),
  );

  const byName = writePlugin(scratch, 'by-name', printToken('$(cat keys/$1)'));
  const script = `printf %s "$KUBERNETES_EXEC_INFO" > "info-$READER"
echo "$FLEETGLASS_TOKEN" > "secret-$READER"
${printToken('$(cat keys/$WHO)')}`;
  const { exec: curious } = writePlugin(scratch, 'curious', script).user();
  unused = writePlugin(scratch, 'unused', 'exit 1');
  const data = { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) };
  const users = {
    'a token': { token: ann },
    'a token file': { tokenFile: 'keys/bob' },
    'a token file beside a token': { token: ann, tokenFile: 'keys/bob' },
    'certificate data': data,
    'certificate files': { 'client-certificate': 'keys/carol.crt', 'client-key': 'keys/carol.key' },
    'a plugin that gives a token': byName.user('ann'),
    'the same plugin with other arguments': byName.user('bob'),
    'a plugin that gives a certificate': writePlugin(scratch, 'certify', 'cat carol.json').user(),
    'a plugin that asks for its cluster': {
      exec: {
        ...curious,
        command: './curious',
        provideClusterInfo: true,
        env: [{ name: 'WHO', value: 'ann' }],
      },
    },
    'a token beside a plugin': { token: ann, ...unused.user() },
    'a certificate beside a plugin': { ...data, ...unused.user() },
    impersonation: {
      token: real.token,
      as: 'zoë',
      'as-uid': '7',
      'as-groups': ['readers', 'läsare'],
      'as-user-extra': { 'example.invalid/scopes (all)': ['a', 'b'] },
    },
    'an OIDC token that has to be refreshed': {
      'auth-provider': {
        name: 'oidc',
        config: {
          'idp-issuer-url': issuer.url,
          'idp-certificate-authority-data': base64(issuer.ca),
          'client-id': issuer.clientId,
          'refresh-token': issuer.refreshToken(),
        },
      },
    },
    rotating: { tokenFile: 'keys/rotating' },
  };
  const cluster = {
    server: real.url,
    'certificate-authority': 'keys/ca.crt',
    extensions: [{ name: 'client.authentication.k8s.io/exec', extension: EXTENSION }],
  };
  const contexts = Object.entries(users).map(([name, user]) => [name, { cluster, user }]);
  kubeconfig = scratch.write('config', kubeconfigOf(Object.fromEntries(contexts)));
  const env = { READER: 'fleetglass', FLEETGLASS_TOKEN: 'of-the-dashboard' };
  product = await startProduct({ args: ['--kubeconfig', kubeconfig], env });
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
  lifetime.abort();
});

async function kubectlUser(context) {
  const { kubectl } = await findPrograms(['kubectl']);
  const target = [`--kubeconfig=${kubeconfig}`, `--context=${context}`];
  const args = [...target, 'auth', 'whoami', '-o=jsonpath={.status.userInfo.username}'];
  return run(kubectl, args, { env: { ...process.env, HOME: scratch.folder, READER: 'kubectl' } });
}

const coverageOf = async (cluster, kind) =>
  (await product.get('/api/rows', { kind, cluster })).coverage.clusters[0];

test.each(Object.entries(IDENTITIES))(
  'with %s the server sees %s, as it does from kubectl',
  async (context, user) => {
    await expect.poll(() => coverageOf(context, 'namespaces')).toMatchObject({ state: 'live' });
    await expect
      .poll(() => coverageOf(context, 'nodes'))
      .toMatchObject({ state: 'forbidden', message: expect.stringContaining(`User "${user}"`) });
    expect(await kubectlUser(context)).toBe(user);
    expect(unused.runs()).toEqual([]);
  },
);

test("a plugin gets the information that kubectl gives it, and not the dashboard's secret", async () => {
  const context = 'a plugin that asks for its cluster';
  await expect.poll(() => coverageOf(context, 'namespaces')).toMatchObject({ state: 'live' });
  await kubectlUser(context);
  const read = (name) => readFileSync(join(scratch.folder, name), 'utf8');
  const info = JSON.parse(read('info-fleetglass'));
  expect(info).toEqual(JSON.parse(read('info-kubectl')));
  expect(info.spec.cluster.config).toEqual(EXTENSION);
  expect(read('secret-fleetglass')).toBe('\n');
});

test('refreshed OIDC tokens are left in the kubeconfig for kubectl', async () => {
  const context = 'an OIDC token that has to be refreshed';
  await expect.poll(() => coverageOf(context, 'namespaces')).toMatchObject({ state: 'live' });
  expect(await kubectlUser(context)).toBe('oidc:dora');
  expect(issuer.refreshes()).toBe(1);
  expect(readFileSync(kubeconfig, 'utf8')).toContain(issuer.refreshToken());
});

test('a rejected token file is read again', async () => {
  const message = expect.stringContaining('did not accept the credentials');
  await expect.poll(() => clusterOf(product, 'rotating')).toMatchObject({ message });
  scratch.write('keys/rotating', real.token);
  await expect.poll(() => clusterOf(product, 'rotating')).toMatchObject({ state: 'live' });
});
