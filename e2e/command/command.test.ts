import { once } from 'node:events';
import { get } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startSimulatedCluster } from '@/lib/demo/simulator';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { startProduct } from '@/e2e/support/product/product';
import { clustersOf, podsOf } from '@/e2e/support/product/product-views';
import { listenUntil } from '@/e2e/support/servers/proxies';

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
afterAll(() => lifetime.abort());

async function start(options?) {
  const product = await startProduct({ cwd: scratch.folder, ...options });
  onTestFinished(() => product.stop('SIGKILL'));
  return product;
}

async function failureOf(args, env = {}) {
  const { exitCode, output } = await start({ args, env }).catch((error) => error);
  expect(exitCode).toBe(1);
  expect(output).not.toMatch(/^\s+at |hunter2/m);
  return output;
}

scratch.write('bad.yaml', 'demo: true\nprot: 1');
scratch.write('half', 'users:\n- user: {token: "hunter2');

test.each([
  [['--prot', '1'], {}, 'Did you mean --port?'],
  [['docter'], {}, 'there is no command "docter". Did you mean "doctor"?'],
  [['--port', 'http'], {}, '--port must be a whole number'],
  [[], { FLEETGLASS_DEMO: 'perhaps' }, 'FLEETGLASS_DEMO must be true or false'],
  [[], { FLEETGLASS_TOKEN: 'hunter2é' }, 'FLEETGLASS_TOKEN must be printable ASCII'],
  [['--config', 'bad.yaml'], {}, 'bad.yaml, line 2: there is no setting "prot"'],
  [['--config', 'gone.yaml'], {}, 'gone.yaml: it does not exist'],
  [['--kubeconfig', 'gone'], {}, 'gone: it does not exist'],
  [['--kubeconfig', 'half'], {}, 'half: line 2 is not valid YAML'],
  [['--data-dir', 'half/data'], {}, 'a file is where a folder must be'],
  [['--in-cluster'], {}, '--in-cluster works only in a pod'],
])('%j with %j stops with a message that names the cause', async (args, env, cause) => {
  expect(await failureOf(args, env)).toContain(cause);
});

test('a port in use is named', async () => {
  const address = await listenUntil(createServer(), lifetime.signal);
  expect(await failureOf(['--port', address.split(':')[1]])).toContain(
    `${address}: the port is in use`,
  );
});

test('with no kubeconfig it shows the demo, says so, and prints nothing else', async () => {
  const env = {
    FLEETGLASS_TOKEN: 'a+b &c',
    KUBERNETES_SERVICE_HOST: '127.0.0.1',
    KUBERNETES_SERVICE_PORT: '1',
  };
  const product = await start({ env });
  const { demo, items } = await product.get('/api/clusters');
  expect([demo, product.token]).toEqual([true, 'a+b &c']);
  expect(new Set(items.map(({ origin }) => origin))).toEqual(new Set(['demo']));
  await expect.poll(() => podsOf(product, items[0].name)).not.toEqual([]);
  expect(await product.stop()).toBe(0);
  expect(product.output()).toMatch(
    /^Fleetglass is showing a demo fleet of \d+ clusters\. Open http:\/\/127\.0\.0\.1:\S+\n$/,
  );
});

test('an empty kubeconfig is pointed out, and is not taken for the demo', async () => {
  const kubeconfig = scratch.write('empty', '');
  const product = await start({ args: ['--kubeconfig', kubeconfig] });
  expect(await product.get('/api/clusters')).toMatchObject({
    items: [],
    demo: false,
    warnings: [`No context is defined in ${kubeconfig}.`],
  });
});

test('the home kubeconfig is the default, and a flag chooses contexts over a variable and the file', async () => {
  const cluster = await startSimulatedCluster({ name: 'one' }, lifetime.signal);
  const contexts = ['flag-1', 'flag-2', 'variable', 'file'].map((name) => [
    name,
    contextOf(cluster),
  ]);
  scratch.write('home/.kube/config', kubeconfigOf(Object.fromEntries(contexts)));
  const config = scratch.write('config.yaml', 'context: file');
  const product = await start({
    args: ['--config', config, '--context', 'flag-*', '--context', 'typo'],
    env: { HOME: join(scratch.folder, 'home'), FLEETGLASS_CONTEXT: 'variable' },
  });
  expect(Object.keys(await clustersOf(product))).toEqual(['flag-1', 'flag-2']);
  const { warnings } = await product.get('/api/clusters');
  expect(warnings).toEqual(['No context matches --context "typo".']);
});

test('Ctrl-C ends it unforced with streams open, one of them never read', async () => {
  const cluster = await startSimulatedCluster({ name: 'one' }, lifetime.signal);
  for (let index = 0; index < 1000; index++) {
    cluster.put('pods', { metadata: { name: `${index}`.padEnd(250, 'x') } });
  }
  const kubeconfig = scratch.write('big', kubeconfigOf({ one: contextOf(cluster) }));
  // With `process.exit` disabled, the command ends only if everything in it stops.
  const spy = scratch.write('spy.cjs', 'process.exit = () => undefined;');
  const product = await start({ args: ['--kubeconfig', kubeconfig], nodeArgs: ['--require', spy] });
  await expect.poll(() => podsOf(product, 'one')).toHaveLength(1000);

  const headers = { authorization: `Bearer ${product.token}` };
  const subscriptions = Array(64).fill({ topic: 'rows', request: { kind: 'pods', limit: 1000 } });
  const stalled = await product.fetch('/api/stream', {
    method: 'POST',
    body: JSON.stringify({ subscriptions }),
  });
  const [reading] = await once(
    get(`${product.url}/api/rows?kind=pods&watch=true`, { headers }),
    'response',
  );
  const closed = new Promise((resolve) => reading.resume().on('close', resolve));
  expect([stalled.status, reading.statusCode]).toEqual([200, 200]);

  expect(await product.stop('SIGINT')).toBe(0);
  await closed;
  await expect.poll(() => cluster.openConnections()).toBe(0);
  expect(product.output().trim().split('\n')).toHaveLength(1);
});
