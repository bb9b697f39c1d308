import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { newTab, withBrowser } from '@/bench/browser/chromium';
import { milliseconds, seconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import { dock, drawerPath } from '@/e2e/browser/support/dock';
import { linkTo } from '@/e2e/browser/support/site';
import { freePort } from '@/e2e/support/ports';
import { post } from '@/e2e/support/product/actions';
import { openSocket } from '@/e2e/support/product/sockets';
import { FILE_BYTES, POD, type Bench } from './bench';

const CONNECTIONS = 30;

/** Opens a forward to this port of the pod, and gives the local port and a way to close it. */
type Opener = (port: number) => Promise<{ localPort: number; close(): unknown }>;

function kubectlForward({ node }: Bench, kubeconfig: string): Opener {
  return async (port) => {
    const localPort = await freePort();
    const child = spawn(node.kubectlPath, [
      `--kubeconfig=${kubeconfig}`,
      'port-forward',
      POD.name,
      `${localPort}:${port}`,
    ]);
    await once(child.stdout, 'data');
    return { localPort, close: () => child.kill() };
  };
}

function ownForward({ product }: Bench): Opener {
  return async (port) => {
    const request = { ...POD, port, localPort: await freePort() };
    const { id } = await (await post(product, '/api/forwards', request)).json();
    return {
      ...request,
      close: () => product.fetch(`/api/forwards?id=${id}`, { method: 'DELETE' }),
    };
  };
}

/** Sends the request, and resolves once so many bytes have come back. */
async function exchange(
  localPort: number,
  request: string | Buffer,
  wanted: number,
): Promise<number> {
  const socket = connect(localPort, '127.0.0.1');
  const [, time] = await timed(async () => {
    socket.write(request);
    let received = 0;
    for await (const chunk of socket) if ((received += chunk.length) >= wanted) return;
    throw new Error(`Only ${received} of ${wanted} bytes came through the forward.`);
  });
  return time;
}

async function ratesOf(
  open: Opener,
  bytes: Buffer,
): Promise<{ down: number; up: number; connectMs: number }> {
  const web = await open(8080);
  const downMs = await exchange(web.localPort, 'GET /large HTTP/1.0\r\n\r\n', FILE_BYTES);
  const times: number[] = [];
  while (times.length < CONNECTIONS)
    times.push(await exchange(web.localPort, 'GET / HTTP/1.0\r\n\r\n', 1));
  await web.close();
  const sink = await open(9090);
  const upMs = await exchange(sink.localPort, bytes, 1);
  await sink.close();
  return {
    down: FILE_BYTES / 1000 / downMs,
    up: FILE_BYTES / 1000 / upMs,
    connectMs: percentile(times, 0.5),
  };
}

export async function measureForwards(bench: Bench, note: Note): Promise<void> {
  const bytes = Buffer.alloc(FILE_BYTES);
  const direct = await ratesOf(kubectlForward(bench, bench.node.kubeconfig), bytes);
  for (const [title, { down, up, connectMs }] of [
    ['kubectl', direct],
    ["Fleetglass's", await ratesOf(ownForward(bench), bytes)],
    ['kubectl through the gateway', await ratesOf(kubectlForward(bench, bench.gateway), bytes)],
  ] as const) {
    const figure = `${Math.round(down)}; ${Math.round(up)} MB/s; ${milliseconds(connectMs)}`;
    const forwardTimesKubectl = Math.max(direct.down / down, direct.up / up);
    note(`A forward, down, up and a new connection: ${title}`, figure, { forwardTimesKubectl });
  }
}

export async function measureCopies(bench: Bench, note: Note): Promise<void> {
  const { node, product, folder } = bench;
  const file = join(folder, 'large');
  const report = async (
    title: string,
    down: () => Promise<unknown>,
    up: () => Promise<unknown>,
  ) => {
    const times = [(await timed(down))[1], (await timed(up))[1]];
    note(`200 MB, down and up: ${title}`, times.map((time) => seconds(time / 1000)).join('; '));
    await node.kubectl(['exec', POD.name, '--', 'rm', '/tmp/large']);
  };
  await report(
    'kubectl cp',
    () => node.kubectl(['cp', `${POD.name}:www/large`, file]),
    () => node.kubectl(['cp', file, `${POD.name}:/tmp/large`]),
  );

  const bytes = readFileSync(file);
  await report(
    'the routes',
    async () => {
      const response = await product.fetch(
        `/api/files/download?${new URLSearchParams({ ...POD, path: '/www/large' })}`,
      );
      await response.body!.pipeTo(new WritableStream());
    },
    async () => {
      const upload = openSocket(product, '/api/files/upload', {
        ...POD,
        path: '/tmp/large',
        size: FILE_BYTES,
      });
      await upload.send(bytes);
      await upload.ended;
    },
  );

  await withBrowser(async (browser) => {
    const page = await newTab(browser);
    await page.goto(linkTo(product, drawerPath('pods', POD.cluster, POD.name)));
    await page.getByRole('button', { name: 'Shell', exact: true }).waitFor();
    await page.keyboard.press('f');
    const click = (name: string) => dock(page).getByRole('button', { name, exact: true }).click();
    await click('www');
    await report(
      'Chromium',
      async () =>
        (await Promise.all([page.waitForEvent('download'), click('Download large')]))[0].path(),
      async () => {
        await click('Parent folder');
        await click('tmp');
        await dock(page).getByText('This folder is empty').waitFor();
        await dock(page).locator('input[type=file]').setInputFiles(file);
        await dock(page).getByText('Uploaded 200 MB').waitFor();
      },
    );
  });
}
