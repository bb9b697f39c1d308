import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { ReadableStream as WebStream } from 'node:stream/web';
import { onAbort } from '@/lib/async/lifetime';
import type { KubeObject } from '@/lib/kube/object';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import type { Product } from './product';
import { findPrograms } from '@/e2e/support/servers/programs';

export const FROM_CLUSTER = 'resource.karmada.io/cached-from-cluster';

export interface SeenWatch {
  events: { type: string; object: KubeObject }[];
  ended: Promise<void>;
}

/** Reads a watch's events in the background until it ends or breaks. */
export function collectWatch({ body }: Response): SeenWatch {
  const events: SeenWatch['events'] = [];
  const read = async (): Promise<void> => {
    const input = Readable.fromWeb(body as WebStream);
    for await (const line of createInterface({ input })) events.push(JSON.parse(line));
  };
  return { events, ended: read().catch(() => undefined) };
}

/** `cluster/name` of a copy from the gateway. */
export function placeOf({ metadata }: KubeObject): string {
  return `${metadata.annotations?.[FROM_CLUSTER]}/${metadata.name}`;
}

export interface KubectlRun {
  /** Standard output and error so far. */
  out: string;
  err: string;
  /** Its exit code. */
  ended: Promise<number | null>;
}

/** Real kubectl with this kubeconfig. Whatever still runs is ended with the signal. */
export async function kubectlWith(kubeconfig: string, signal: AbortSignal, env = {}) {
  const programs = await findPrograms(['kubectl']);
  const scratch = scratchFolder(signal);
  const flags = [
    `--kubeconfig=${scratch.write('config', kubeconfig)}`,
    `--cache-dir=${join(scratch.folder, 'cache')}`,
  ];
  const start = (args: string[], stdin = ''): KubectlRun => {
    const child = spawn(programs.kubectl, [...flags, ...args], {
      env: { ...process.env, KUBERC: 'off', ...env },
    });
    const forget = onAbort(signal, () => void child.kill());
    const ended = new Promise<number | null>((resolve) => child.once('close', resolve)).finally(
      forget,
    );
    const run = { out: '', err: '', ended };
    child.stdout.setEncoding('utf8').on('data', (text: string) => (run.out += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (run.err += text));
    child.stdin.on('error', () => undefined).end(stdin);
    return run;
  };
  /** Returns kubectl's output, or `FAILED` and its error output. */
  const kubectl = async (command: string, stdin?: string): Promise<string> => {
    const run = start(command.split(' '), stdin);
    return (await run.ended) === 0 ? run.out : `FAILED ${run.err}`;
  };
  return Object.assign(kubectl, { start });
}

export async function kubeconfigFrom(product: Product): Promise<string> {
  return (await product.fetch('/api/kubeconfig')).text();
}
