import { once } from 'node:events';
import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { setImmediate } from 'node:timers/promises';
import type { ShardCoverage } from '@/lib/api/coverage';
import type { Clock } from '@/lib/async/clock';
import { childController, onAbort } from '@/lib/async/lifetime';
import { LineSplitter } from '@/lib/formats/json-lines';
import { ShardError } from '@/lib/scatter/shard-error';
import { toSourceError } from '@/lib/sources/source-error';
import { systemCas } from '@/lib/sources/transport/dialer';
import type { CallCipher, PeerEncryption } from './encryption';
import { END, PEER_HEADER, PEER_PATH, SILENCE_MS, type PeerCall, type PeerLine } from './protocol';

export interface PeerOptions {
  encryption: PeerEncryption;
  /** PEM to trust beside the system's CAs. */
  ca: string | undefined;
  clock: Clock;
}

const SILENT = `it has sent nothing for ${SILENCE_MS / 1000} s`;

/** Less than a server keeps a connection, so that none is used just as it is being closed. */
const IDLE_MS = 30_000;

const RECOVERY_GAP_MS = 100;

const NO_REPLICA = 'what answers at its address is no sharded Fleetglass';

const REFUSALS: Record<number, string> = {
  401: 'its FLEETGLASS_TOKEN is another, or its release, or its clock is 2 minutes ahead',
  403: 'its --auth is another',
  503: 'it is starting',
};

function causeOf(error: unknown): string {
  const { reason, message } = toSourceError(error);
  const isUntrusted = reason === 'CertificateUntrusted';
  return isUntrusted ? `${message} (end --tls-cert with its authority's certificate)` : message;
}

/** Another replica. It is dialled directly, even if a proxy is set for the clusters. */
export class Peer {
  private readonly agent: http.Agent;
  /** While this is true, requests to it fail at once. */
  private isSilent = false;
  private failingSince: string | undefined;

  constructor(
    private readonly shard: number,
    readonly url: string,
    private readonly options: PeerOptions,
    private readonly signal: AbortSignal,
  ) {
    const kept = { keepAlive: true, timeout: IDLE_MS };
    this.agent = url.startsWith('https:')
      ? new https.Agent({ ...kept, ca: [...systemCas(), options.ca ?? []].flat() })
      : new http.Agent(kept);
    onAbort(signal, () => this.agent.destroy());
  }

  /** The frames of its answer. Any failure is a ShardError. */
  async *ask(name: string, call: PeerCall, signal: AbortSignal): AsyncGenerator<unknown> {
    if (this.isSilent) throw this.errorOf('slow', SILENT);
    try {
      const { ticket, cipher } = this.options.encryption.begin(name);
      const request = { ticket, body: cipher.close(JSON.stringify(call)) };
      let hasEnded = false;
      for await (const sent of this.linesOf(PEER_PATH + name, request, signal)) {
        const text = this.opened(cipher, sent);
        if ((hasEnded = text === END)) continue;
        const line = JSON.parse(text) as PeerLine;
        if ('error' in line) throw this.errorOf(line.error.state, line.error.message);
        this.failingSince = undefined;
        yield line.frame;
      }
      if (!hasEnded) throw this.errorOf('missing', 'its answer was cut short');
    } catch (error) {
      if (!signal.aborted) this.failingSince ??= new Date(this.options.clock.now()).toISOString();
      if (!(error instanceof ShardError)) throw this.errorOf('missing', causeOf(error));
      const { state, message } = error.coverage;
      if (state === 'slow') void this.awaitRecovery();
      throw this.errorOf(state, message);
    }
  }

  private opened(cipher: CallCipher, line: string): string {
    try {
      return cipher.open(Buffer.from(line, 'base64'));
    } catch {
      throw this.errorOf('missing', NO_REPLICA);
    }
  }

  private async awaitRecovery(): Promise<void> {
    if (this.isSilent) return;
    this.isSilent = true;
    while (this.isSilent && !this.signal.aborted) {
      try {
        for await (const line of this.linesOf('/healthz', undefined, this.signal)) void line;
        this.isSilent = false;
      } catch (error) {
        this.isSilent = error instanceof ShardError && error.coverage.state === 'slow';
        if (this.isSilent) await this.options.clock.sleep(RECOVERY_GAP_MS, this.signal);
      }
    }
  }

  private async *linesOf(
    path: string,
    call: { ticket: string; body: Buffer } | undefined,
    until: AbortSignal,
  ): AsyncGenerator<string> {
    const lifetime = childController(until);
    const method = call ? 'POST' : 'GET';
    const headers = call && { [PEER_HEADER]: call.ticket };
    const { agent, url } = this;
    const client = agent instanceof https.Agent ? https : http;
    const request: ClientRequest = client.request(url + path, { method, headers, agent });
    let isOver = false;
    onAbort(lifetime.signal, () => isOver || request.destroy());
    try {
      request.on('error', () => undefined).end(call?.body);
      const [response] = (await this.withinTimeout(once(request, 'response'))) as [IncomingMessage];
      const { statusCode = 0 } = response;
      if (statusCode !== 200) throw this.errorOf('missing', REFUSALS[statusCode] ?? NO_REPLICA);
      const chunks = response[Symbol.asyncIterator]();
      const lines = new LineSplitter();
      for (;;) {
        const { done, value } = await this.withinTimeout<IteratorResult<Buffer>>(chunks.next());
        if (done) break;
        yield* lines.pushText(value);
      }
      isOver = true;
    } finally {
      lifetime.abort();
    }
  }

  /**
   * Each wait has its own timeout, so the time that the caller takes between two waits does not
   * count.
   */
  private withinTimeout<Value>(awaited: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      // If it was this thread that was blocked, what has arrived meanwhile is read first.
      const giveUp = (): unknown => setImmediate().then(() => reject(this.errorOf('slow', SILENT)));
      const cancel = this.options.clock.after(SILENCE_MS, this.signal, giveUp);
      void awaited.then(resolve, reject).finally(cancel);
    });
  }

  private errorOf(state: ShardCoverage['state'], message: string): ShardError {
    return new ShardError({ shard: this.shard, state, message, since: this.failingSince });
  }
}
