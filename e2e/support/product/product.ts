import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BUILT_COMMAND, inCheckout } from '@/e2e/support/checkout';

export interface ProductOptions {
  /** A free port and a new data folder are used unless these name others. */
  args?: string[];
  env?: Record<string, string | undefined>;
  /** An installed copy of the command, instead of this checkout's. */
  command?: string;
  nodeArgs?: string[];
  cwd?: string;
}

export interface Product {
  url: string;
  /** The link that it printed. */
  link: string;
  token: string;
  process: ChildProcess;
  /** All that it has written, on either stream. */
  output(): string;
  /** What signs a request in. */
  headers: Record<string, string>;
  /** A request with the bearer token. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
  /** The JSON of a GET that must succeed. */
  get<Json = unknown>(
    path: string,
    query?: Record<string, string | number | string[]>,
  ): Promise<Json>;
  /** Signals it and returns its exit code. It may be called again. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

/** The command ended before it printed its link. */
export class StartError extends Error {
  constructor(
    readonly exitCode: number | null,
    readonly output: string,
  ) {
    super(`fleetglass ended with code ${exitCode}:\n${output}`);
  }
}

/** Runs the built command in a home folder of its own, so it never sees the developer's clusters. */
export async function startProduct(options: ProductOptions = {}): Promise<Product> {
  const { args = [], nodeArgs = [], command = BUILT_COMMAND } = options;
  const home = mkdtempSync(join(tmpdir(), 'fleetglass-home-'));
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(FLEETGLASS_|KUBE|XDG_|NODE_ENV$)|_PROXY$/i.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    HOME: home,
    FLEETGLASS_PORT: '0',
    ...options.env,
  };
  const usesCache = process.env.TEST_COMPILE_CACHE && command === BUILT_COMMAND;
  const preload = usesCache
    ? ['--require', inCheckout('e2e/support/product/compile-cache.cjs')]
    : [];
  const child = spawn(process.execPath, [...preload, ...nodeArgs, command, ...args], {
    cwd: options.cwd ?? home,
    env: env as unknown as NodeJS.ProcessEnv,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const kill = (): boolean => child.kill('SIGKILL');
  process.once('exit', kill);
  const ended = once(child, 'close').then(() => {
    process.off('exit', kill);
    rmSync(home, { recursive: true, force: true });
    return child.exitCode;
  });

  let output = '';
  const link = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        output += text;
        const printed = /Open (http\S+)\s/.exec(output)?.[1];
        if (printed) resolve(printed);
      });
    }
    ended.then((code) => reject(new StartError(code, output)), reject);
  });

  const { origin: url, searchParams } = new URL(link);
  const token = searchParams.get('token') ?? '';
  return {
    url,
    link,
    token,
    process: child,
    ...clientOf(url, { authorization: `Bearer ${token}` }),
    output: () => output,
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
}

/** Requests that all carry these headers. */
export function clientOf(
  url: string,
  headers: Product['headers'],
): Pick<Product, 'headers' | 'fetch' | 'get'> {
  const request = (path: string, init: RequestInit = {}): Promise<Response> =>
    fetch(url + path, { ...init, headers: { ...headers, ...init.headers } });
  return {
    headers,
    fetch: request,
    async get<Json>(
      path: string,
      query: Record<string, string | number | string[]> = {},
    ): Promise<Json> {
      const pairs = Object.entries(query).flatMap(([key, value]) =>
        [value].flat().map((one) => [key, String(one)]),
      );
      const response = await request(pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path);
      if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
      return (await response.json()) as Json;
    },
  };
}
