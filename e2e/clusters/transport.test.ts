import { setMaxListeners } from 'node:events';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSimulatedCluster } from '@/lib/demo/simulator';
import { createCa } from '@/e2e/support/certificates';
import { base64, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { startProduct } from '@/e2e/support/product/product';
import { clusterOf, podsOf } from '@/e2e/support/product/product-views';
import { execIn } from '@/e2e/support/product/sockets';
import { startHttpProxy, startSocksProxy } from '@/e2e/support/servers/proxies';

const HIDDEN = 'api.cluster.invalid';
const PREFIX = '/k8s/clusters/c-1';
const PASSWORD = 'hunter2 p@ss:/%';

const WORKING = {
  'an HTTP proxy': { proxy: 'http', http2: true },
  'an HTTP proxy, to HTTP/1.1': { proxy: 'http' },
  'an HTTP proxy, to plain HTTP': { proxy: 'http', isPlain: true },
  'an HTTPS proxy': { proxy: 'https', http2: true },
  'a SOCKS5 proxy': { proxy: 'socks', http2: true },
  'a SOCKS5 proxy, to HTTP/1.1': { proxy: 'socks' },
  'a SOCKS5 proxy without a login': { proxy: 'openSocks', http2: true },
  HTTPS_PROXY: { proxy: 'environment', http2: true },
  'tls-server-name over HTTP/2': { serverName: HIDDEN, http2: true },
  'tls-server-name over HTTP/1.1': { serverName: HIDDEN },
  'a path prefix over HTTP/2': { serverName: HIDDEN, prefix: PREFIX, http2: true },
  'a path prefix with a closing slash': { serverName: HIDDEN, prefix: `${PREFIX}/` },
};

const FAILING = {
  'a wrong HTTP proxy login': [{ proxy: 'http', password: 'hunter2' }, 'CONNECT got HTTP 407'],
  'a wrong SOCKS5 login': [{ proxy: 'socks', password: 'hunter2' }, 'Authentication failed'],
  'a certificate for another name': [{}, "does not match certificate's altnames"],
  'a wrong tls-server-name': [{ serverName: 'other.invalid' }, 'other.invalid'],
};

const lifetime = new AbortController();
setMaxListeners(0, lifetime.signal);
const { signal } = lifetime;
const clusters = {};
let product, proxies;

beforeAll(async () => {
  const ca = await createCa();
  const tls = await ca.issueServer([HIDDEN]);
  const login = `ann:${PASSWORD}`;
  proxies = {
    http: await startHttpProxy({ login }, signal),
    https: await startHttpProxy({ login, tls: await ca.issueServer(['127.0.0.1']) }, signal),
    socks: await startSocksProxy({ login }, signal),
    openSocks: await startSocksProxy({}, signal),
    environment: await startHttpProxy({ login }, signal),
  };
  const proxyUrl = (name, password = PASSWORD) =>
    name === 'openSocks'
      ? proxies[name].url
      : proxies[name].url.replace('://', `://ann:${encodeURIComponent(password)}@`);

  const contexts = {};
  const failing = Object.entries(FAILING).map(([name, [way]]) => [name, way]);
  for (const [name, way] of [...Object.entries(WORKING), ...failing]) {
    const { proxy, http2, isPlain, prefix = '', serverName, password } = way;
    const options = { name, http2, pathPrefix: prefix, tls: isPlain ? undefined : tls };
    const cluster = (clusters[name] = await startSimulatedCluster(options, signal));
    const { origin } = new URL(cluster.url);
    contexts[name] = {
      cluster: {
        // A token goes over plain HTTP only to loopback.
        server: (proxy && !isPlain ? origin.replace('127.0.0.1', HIDDEN) : origin) + prefix,
        'certificate-authority-data': base64(ca.cert),
        'tls-server-name': serverName,
        'proxy-url': proxy && proxy !== 'environment' ? proxyUrl(proxy, password) : undefined,
      },
      user: { token: cluster.token },
    };
    const spec = { containers: [{ name: 'app' }] };
    cluster.put('pods', { metadata: { name: 'listed' }, spec, status: { phase: 'Running' } });
  }
  const kubeconfig = scratchFolder(signal).write('config', kubeconfigOf(contexts));
  const env = { HTTPS_PROXY: proxyUrl('environment') };
  product = await startProduct({ args: ['--kubeconfig', kubeconfig, '--log-level=info'], env });
});

afterAll(async () => {
  await product?.stop();
  lifetime.abort();
});

test.each(Object.keys(WORKING))('lists, watches, reads and execs work with %s', async (name) => {
  const cluster = clusters[name];
  await expect.poll(() => podsOf(product, name)).toEqual(['listed']);
  await expect.poll(() => cluster.openWatches('pods')).toBe(1);
  cluster.put('pods', { metadata: { name: 'watched' } });
  await expect.poll(() => podsOf(product, name)).toEqual(['listed', 'watched']);
  const reference = { cluster: name, kind: 'pods', namespace: 'default', name: 'watched' };
  expect((await product.get('/api/object', reference)).object.kind).toBe('Pod');
  const exec = { command: ['hostname'], targets: [{ ...reference, name: 'listed' }] };
  expect(await execIn(product, exec)).toMatchObject([{ exitCode: 0, stdout: 'listed\n' }]);

  const { proxy, prefix, http2 = false } = WORKING[name];
  const port = `:${new URL(cluster.url).port}`;
  const used = Object.keys(proxies).filter((one) =>
    proxies[one].targets.some((target) => target.endsWith(port)),
  );
  expect(used).toEqual(proxy ? [proxy] : []);
  for (const { path, headers } of cluster.requests) {
    expect(path).toMatch(new RegExp(`^${prefix ? PREFIX : ''}/(version|api)`));
    expect(headers).not.toHaveProperty('proxy-authorization');
    expect(':path' in headers).toBe(http2);
  }
});

test.each(Object.keys(FAILING))('with %s nothing is sent, and the cause is shown', async (name) => {
  const message = expect.stringContaining(FAILING[name][1]);
  await expect
    .poll(() => clusterOf(product, name))
    .toMatchObject({ state: 'unreachable', message });
  expect(clusters[name].requests).toEqual([]);
});

test('no token or proxy password is in an answer or in the output', async () => {
  const paths = ['/api/clusters', '/api/rows?kind=pods', '/api/export?kind=pods', '/clusters'];
  const answers = await Promise.all(paths.map(async (path) => (await product.fetch(path)).text()));
  for (const secret of ['hunter2', ...Object.values(clusters).map(({ token }) => token)]) {
    expect([...answers, product.output()].join()).not.toContain(secret);
  }
});
