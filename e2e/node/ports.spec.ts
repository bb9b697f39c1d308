import { dock, drawerPath } from '@/e2e/browser/support/dock';
import { button, expect } from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { test } from '@/e2e/support/node/fixtures';
import { deleteWorkloads, runDeployment, runPod } from '@/e2e/support/node/workloads';
import { freePort } from '@/e2e/support/ports';
import { kubeconfigFrom, kubectlWith } from '@/e2e/support/product/gateway';

const lifetime = new AbortController();

test.afterEach(async ({ node, page }) => {
  await page.close();
  await deleteWorkloads(node);
});
test.afterAll(() => lifetime.abort());

const pageAt = (port: number) =>
  fetch(`http://127.0.0.1:${port}`).then(
    (response) => response.text(),
    () => 'no answer',
  );

test('a forward follows its Service through a rollout, and says when there is no pod', async ({
  node,
  page,
  product,
}) => {
  await runDeployment(node, 'web', 1, {
    command: ['sh', '-c', 'printf %s $VERSION >/www/index.html; exec httpd -f -p 8080 -h /www'],
    env: [{ name: 'VERSION', value: 'one' }],
    ports: [{ name: 'http', containerPort: 8080 }],
  });
  await node.kubectl(['expose', 'deployment', 'web', '--port=80', '--target-port=http']);
  const port = await freePort();
  await page.goto(linkTo(product, drawerPath('services', 'node', 'web')));
  await button(page, 'Port-forward').click();
  await dock(page).getByLabel('Local port').fill(`${port}`);
  await button(dock(page), 'Forward').click();
  const line = dock(page).getByRole('list', { name: 'Port-forwards' });
  await expect(line).toContainText(/^Ready.*To web-/);
  expect(await pageAt(port)).toBe('one');

  await node.kubectl(['set', 'env', 'deployment/web', 'VERSION=two']);
  const seen = new Set<string>();
  await expect
    .poll(async () => [...seen.add(await pageAt(port))], { intervals: [50] })
    .toContain('two');
  expect([...seen]).not.toContain('no answer');

  await node.kubectl(['scale', 'deployment/web', '--replicas=0']);
  await expect(line).toContainText(/^Waiting.*web has no ready pod/);
  await node.kubectl(['scale', 'deployment/web', '--replicas=1']);
  await expect(line).toContainText(/^Ready/);
  expect(await pageAt(port)).toBe('two');
  await button(line, `Stop localhost:${port}`).click();
  await expect.poll(() => pageAt(port)).toBe('no answer');
});

for (const protocol of ['WebSocket', 'SPDY']) {
  test(`kubectl's exec, attach, port-forward and debug pass the gateway over ${protocol}`, async ({
    node,
    product,
  }) => {
    const pod = `over-${protocol.toLowerCase()}`;
    const command = [
      'sh',
      '-c',
      'httpd -p 8080 -h /www; while read -r line; do echo "got $line"; done',
    ];
    await runPod(node, pod, { command, stdin: true });
    const usesWebSockets = `${protocol === 'WebSocket'}`;
    const env = {
      KUBECTL_REMOTE_COMMAND_WEBSOCKETS: usesWebSockets,
      KUBECTL_PORT_FORWARD_WEBSOCKETS: usesWebSockets,
    };
    const kubectl = await kubectlWith(await kubeconfigFrom(product), lifetime.signal, env);
    await expect.poll(() => kubectl(`exec -i ${pod} -- tr a-z A-Z`, 'hello')).toBe('HELLO');
    expect(await kubectl.start(['exec', pod, '--', 'sh', '-c', 'exit 7']).ended).toBe(7);

    const attached = kubectl.start(['attach', pod]);
    await expect
      .poll(async () => {
        await node.kubectl(['exec', pod, '--', 'sh', '-c', 'echo news >/proc/1/fd/1']);
        return attached.out;
      })
      .toContain('news');

    const port = await freePort();
    kubectl.start(['--context=fleetglass/node', 'port-forward', pod, `${port}:8080`]);
    await expect.poll(() => pageAt(port)).toBe('Hello from a pod\n');

    const debug = [
      'debug',
      pod,
      '--attach',
      '--quiet',
      '--profile=general',
      `--image=${node.images.busybox}`,
      '--target=app',
    ];
    const script = 'while cat /proc/1/root/www/index.html; do sleep 0.2; done';
    const debugged = kubectl.start([...debug, '--', 'sh', '-c', script]);
    await expect.poll(() => debugged.out).toContain('Hello from a pod');
  });
}
