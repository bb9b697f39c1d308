import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { startProduct, type Product } from '@/e2e/support/product/product';
import type { RowWindow } from '@/lib/api/window';
import type { GeneratedFleet } from './fleet';
import { timed } from './statistics';

/** The built command, observed from outside through its routes and its resident memory. */
export interface Fleetglass extends Product {
  startedAt: number;
  rows(query: Record<string, string | number>): Promise<RowWindow>;
  residentBytes(): number;
  /** The peak resident memory while `work` runs. */
  peakDuring(work: () => Promise<unknown>): Promise<number>;
  /** Repeats the query until the response passes, and returns how long each request took. */
  until(
    query: Record<string, string | number>,
    passes: (window: RowWindow) => boolean,
  ): Promise<number[]>;
}

const POLL_MS = 200;
const LONGEST_WAIT_MS = 20 * 60_000;

/** `BENCH_NODE_ARGS=--cpu-prof` profiles the command, and `BENCH_COMMAND` names another copy of it. */
export async function withFleetglass(
  { kubeconfig }: Partial<Pick<GeneratedFleet, 'kubeconfig'>>,
  args: string[],
  measure: (fleetglass: Fleetglass) => Promise<void>,
  env?: Record<string, string>,
): Promise<void> {
  const startedAt = performance.now();
  const nodeArgs = process.env.BENCH_NODE_ARGS?.split(' ');
  const product = await startProduct({
    args: [...(kubeconfig ? ['--kubeconfig', kubeconfig] : []), ...args],
    nodeArgs,
    command: process.env.BENCH_COMMAND,
    env,
  });
  await measure(observe(product, startedAt)).finally(() => product.stop());
}

export function observe(product: Product, startedAt: number): Fleetglass {
  const rows: Fleetglass['rows'] = (query) => product.get('/api/rows', { kind: 'pods', ...query });
  const residentBytes = (): number => residentBytesOf(product.process.pid!);
  return {
    ...product,
    startedAt,
    rows,
    residentBytes,
    async peakDuring(work) {
      let peak = residentBytes();
      const timer = setInterval(() => (peak = Math.max(peak, residentBytes())), POLL_MS);
      await work().finally(() => clearInterval(timer));
      return Math.max(peak, residentBytes());
    },
    async until(query, passes) {
      const times: number[] = [];
      for (const deadline = Date.now() + LONGEST_WAIT_MS; Date.now() < deadline;) {
        const [window, time] = await timed(() => rows(query));
        times.push(time);
        if (passes(window)) return times;
        await setTimeout(POLL_MS);
      }
      throw new Error(`The answer to ${JSON.stringify(query)} never became right.`);
    },
  };
}

function residentBytesOf(pid: number): number {
  const status = `/proc/${pid}/status`;
  const kibibytes = existsSync(status)
    ? /VmRSS:\s*(\d+)/.exec(readFileSync(status, 'utf8'))?.[1]
    : execFileSync('ps', ['-o', 'rss=', '-p', `${pid}`]).toString();
  return Number(kibibytes) * 1024;
}
