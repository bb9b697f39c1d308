import { once, type EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { newTab, withBrowser } from '@/bench/browser/chromium';
import { milliseconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import { drawerPath, screen } from '@/e2e/browser/support/dock';
import { linkTo } from '@/e2e/browser/support/site';
import { openSocket } from '@/e2e/support/product/sockets';
import { Processes } from '@/e2e/support/servers/kubelet-streams/processes';
import { POD, type Bench } from './bench';

const KEYSTROKES = 300;

/** About as fast as anyone types. It also lets a prompt finish. */
const GAP_MS = 20;

interface Keyboard {
  type(key: string): void;
  output: EventEmitter;
  event: string;
}

/** The median and the 95th percentile. */
async function echoTimes({ type, output, event }: Keyboard): Promise<[number, number]> {
  await once(output, event);
  await sleep(500);
  const times: number[] = [];
  for (let count = 0; count < KEYSTROKES; count++) {
    const echoed = once(output, event);
    const [, time] = await timed(() => (type('#'), echoed));
    times.push(time);
    await sleep(GAP_MS);
  }
  return [percentile(times, 0.5), percentile(times, 0.95)];
}

async function withKubectl({ node }: Bench, kubeconfig: string): Promise<[number, number]> {
  const processes = new Processes();
  const command = [
    node.kubectlPath,
    `--kubeconfig=${kubeconfig}`,
    'exec',
    '-it',
    POD.name,
    '--',
    'sh',
  ];
  const { stdin, stdout } = processes.start({
    command,
    cwd: '/',
    env: { PATH: process.env.PATH },
    tty: true,
  });
  const keyboard = { type: (key: string) => stdin.write(key), output: stdout, event: 'data' };
  return echoTimes(keyboard).finally(() => processes.killAll());
}

async function withSocket({ product }: Bench): Promise<[number, number]> {
  const { socket, opened } = openSocket(product, '/api/terminal', POD);
  socket.on('message', (_, isBinary) => isBinary && socket.emit('bytes'));
  const times = echoTimes({
    type: (key) => socket.send(Buffer.from(key)),
    output: socket,
    event: 'bytes',
  });
  await opened;
  return times.finally(() => socket.close());
}

/** From the key's event until the character is in the page, which xterm.js does in the next frame. */
function inBrowser({ product }: Bench): Promise<{ openMs: number; times: [number, number] }> {
  return withBrowser(async (browser) => {
    const page = await newTab(browser);
    await page.goto(linkTo(product, drawerPath('pods', POD.cluster, POD.name)));
    await page.getByRole('button', { name: 'Shell', exact: true }).waitFor();
    const [, openMs] = await timed(async () => {
      await page.keyboard.press('t');
      await page.waitForFunction(() =>
        document.querySelector('.xterm-rows')?.textContent?.includes('#'),
      );
    });
    const samples = await screen(page).evaluateHandle((rows) => {
      const times: number[] = [];
      let pressed: { at: number; text: string | null } | undefined;
      addEventListener(
        'keydown',
        ({ timeStamp }) => (pressed = { at: timeStamp, text: rows.textContent }),
        true,
      );
      new MutationObserver(() => {
        if (!pressed || rows.textContent === pressed.text) return;
        times.push(performance.now() - pressed.at);
        pressed = undefined;
      }).observe(rows, { subtree: true, childList: true });
      return times;
    });
    await page.keyboard.type('#'.repeat(100), { delay: 47 });
    const times = await samples.jsonValue();
    return { openMs, times: [percentile(times, 0.5), percentile(times, 0.95)] };
  });
}

export async function measureKeystrokes(bench: Bench, note: Note): Promise<void> {
  const textOf = (times: number[]): string => times.map(milliseconds).join('; ');
  const row = 'Keystroke to echo, median and p95';
  const direct = await withKubectl(bench, bench.node.kubeconfig);
  note(`${row}: kubectl`, textOf(direct));
  for (const [title, times] of [
    ['the terminal', await withSocket(bench)],
    ['kubectl through the gateway', await withKubectl(bench, bench.gateway)],
  ] as const) {
    note(`${row}: ${title}`, textOf(times), { echoOverKubectl: times[0] - direct[0] });
  }
  const { openMs, times } = await inBrowser(bench);
  note(`${row}: drawn in Chromium`, textOf(times));
  note('From the key to a prompt in Chromium', milliseconds(openMs));
}
