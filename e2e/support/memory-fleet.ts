import { PassThrough, Readable, Writable } from 'node:stream';
import { expect, onTestFinished, type Assertion } from 'vitest';
import type { WindowParameters } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import { onAbort } from '@/lib/async/lifetime';
import { ManualClock } from '@/lib/async/manual-clock';
import { DEFAULT_TIMINGS, type Timings } from '@/lib/clusters/timings';
import { ApiServer, type ApiOptions } from '@/lib/demo/server/api-server';
import { Exchange, type Request, type Response } from '@/lib/demo/server/exchange';
import { controlsOf, type NetworkFaults, type SimulatedCluster } from '@/lib/demo/simulator';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import type { Network, RawRequest, RawResponse } from '@/lib/sources/transport/network';
import { LocalFleet } from './local-fleet';
import { pod } from './objects';

/*
 * A fleet and its simulated clusters without a socket or a real timer. It runs with the timings of
 * production, on a clock that moves only while a test waits in one of the functions here.
 */

/** The time that one turn of the event loop takes. */
const TURN_MS = 20;
const CHECK_MS = 100;
const TIMEOUT_MS = 300_000;

const networkError = (code: string): Error => Object.assign(new Error(code), { code });

/** Carries requests to one simulated API server, in place of its sockets. */
class MemoryListener implements NetworkFaults {
  /** Answers a SelfSubjectRulesReview, which the simulator does not know. */
  rulesIn: ((namespace: string) => object[]) | undefined;
  private readonly open = new Set<Exchange>();
  private isDown = false;
  /** While it is frozen, what would have been delivered. */
  private held: (() => void)[] | undefined;

  constructor(private readonly api: ApiServer) {}

  /** The requests that are open, each of which would have a connection of its own over HTTP/1.1. */
  get openConnections(): number {
    return this.open.size;
  }

  goDown(): void {
    this.isDown = true;
    for (const exchange of this.open) exchange.cut();
  }

  comeBack(): void {
    this.isDown = false;
  }

  freeze(): void {
    this.held ??= [];
  }

  thaw(): void {
    const { held = [] } = this;
    this.held = undefined;
    for (const deliver of held) deliver();
  }

  send(request: RawRequest, connection: AbortSignal): Promise<RawResponse> {
    if (this.isDown) return Promise.reject(networkError('ECONNREFUSED'));
    return new Promise((resolve, reject) => {
      const body = new PassThrough().on('error', () => undefined);
      const response = new Writable({
        write: (chunk, _, done) => this.deliver(() => done(void body.write(chunk))),
        final: (done) => this.deliver(() => done(void body.end())),
      });
      const writeHead = (status: number, headers: RawResponse['headers']): void =>
        this.deliver(() => resolve({ status, headers, body, isComplete: () => true }));
      Object.assign(response, { writeHead, flushHeaders() {} });
      // Compression runs in the thread pool, which the clock would not wait for.
      const headers = { ...request.headers, 'accept-encoding': 'identity' };
      const incoming = Readable.from([Buffer.from(request.body ?? '')]);
      Object.assign(incoming, { url: request.path, method: request.method, headers });
      const exchange = new Exchange(incoming as Request, response as Response);

      this.open.add(exchange);
      const stops = [request.signal, connection].map((one) => onAbort(one, () => exchange.cut()));
      response.on('error', () => {
        reject(networkError('ECONNRESET'));
        body.destroy(networkError('ECONNRESET'));
      });
      response.on('close', () => {
        this.open.delete(exchange);
        for (const stop of stops) stop();
      });
      this.deliver(() => response.destroyed || this.answer(exchange, request));
    });
  }

  private answer(exchange: Exchange, { path, body }: RawRequest): void {
    if (!this.rulesIn || !path.endsWith('/selfsubjectrulesreviews'))
      return this.api.handle(exchange);
    const resourceRules = this.rulesIn(JSON.parse(`${body}`).spec.namespace);
    exchange.send(201, JSON.stringify({ status: { resourceRules, incomplete: false } }));
  }

  private deliver(action: () => void): void {
    if (this.held) this.held.push(action);
    else action();
  }
}

class MemoryNetwork implements Network {
  readonly clock = new ManualClock(Date.now());
  readonly listeners = new Map<string, MemoryListener>();

  readonly connect: Network['connect'] = ({ server }, _, signal) => ({
    send: (request) => this.listeners.get(server)!.send(request, signal),
  });
}

let current: MemoryNetwork | undefined;

function network(): MemoryNetwork {
  if (!current) onTestFinished(() => void (current = undefined));
  return (current ??= new MemoryNetwork());
}

/** The running test's clock. */
export function testClock(): ManualClock {
  return network().clock;
}

export function now(): number {
  return testClock().now();
}

export function simulate(
  name: string,
  options: ApiOptions & Pick<Partial<MemoryListener>, 'rulesIn'> = {},
): SimulatedCluster {
  const { clock, listeners } = network();
  const api = new ApiServer({ ...options, clock });
  const listener = new MemoryListener(api);
  const url = `http://${name}.invalid`;
  listener.rulesIn = options.rulesIn;
  listeners.set(url, listener);
  return controlsOf(name, url, api, listener);
}

export function withPods(name: string, count: number): SimulatedCluster {
  const cluster = simulate(name);
  for (let index = 0; index < count; index++) cluster.put('pods', pod(`pod-${index}`));
  return cluster;
}

/** Lets this much time pass. */
export async function pass(milliseconds: number): Promise<void> {
  const clock = testClock();
  for (let left = milliseconds; left > 0; left -= CHECK_MS) {
    await clock.advance(Math.min(left, CHECK_MS));
  }
}

/** Lets time pass until the promise has settled. */
export async function settled<Result>(pending: Result | Promise<Result>): Promise<Result> {
  const clock = testClock();
  const deadline = clock.elapsed() + TIMEOUT_MS;
  let isPending = true;
  const finish = (): void => void (isPending = false);
  Promise.resolve(pending).then(finish, finish);
  await clock.advance(0);
  while (isPending) {
    if (clock.elapsed() > deadline) throw new Error('A promise did not settle in five minutes.');
    await clock.advance(TURN_MS);
  }
  return pending;
}

/** Like `expect.poll`, but it lets the clock run between tries, for five minutes at most. */
export function eventually(read: () => unknown): Record<keyof Assertion, Matcher> {
  const matcherOf =
    (name: string): Matcher =>
    async (...expected) => {
      const clock = testClock();
      const deadline = clock.elapsed() + TIMEOUT_MS;
      for (;;) {
        try {
          const assertion = expect(await settled(read())) as unknown as Record<string, Matcher>;
          return assertion[name]!(...expected);
        } catch (error) {
          if (clock.elapsed() > deadline) throw error;
        }
        for (let waited = 0; waited < CHECK_MS; waited += TURN_MS) await clock.advance(TURN_MS);
      }
    };
  return new Proxy({} as never, { get: (_, name: string) => matcherOf(name) });
}

type Matcher = (...expected: unknown[]) => Promise<void>;

export class MemoryFleet extends LocalFleet {
  constructor(clusters: (SimulatedCluster | ClusterConfig)[], timings: Partial<Timings> = {}) {
    super(clusters, { ...DEFAULT_TIMINGS, ...timings }, network());
  }

  override read(kind: string, parameters?: Partial<WindowParameters>): Promise<RowWindow> {
    return settled(super.read(kind, parameters));
  }

  override follow(kind: string, parameters?: Partial<WindowParameters>) {
    return settled(super.follow(kind, parameters));
  }
}
