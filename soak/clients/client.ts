import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { messageOf } from '@/lib/api/errors';
import { systemClock } from '@/lib/async/clock';

const RETRY_MS = 500;

export interface Address {
  url: string;
  token: string;
}

export class Refusal extends Error {
  constructor(
    readonly status: number | undefined,
    body: string,
  ) {
    super(`HTTP ${status}: ${body}`);
  }
}

/** Reads one stream, and reconnects whenever it ends. */
export abstract class Client {
  /** The cause of the last reconnect. */
  lastError = '';
  /** While this is true, the client does not read from its socket, like a frozen tab. */
  isStalled = false;
  /** The local port of the stream's socket. */
  port: number | undefined;

  constructor(
    private readonly address: Address,
    private readonly signal: AbortSignal,
  ) {}

  async run(): Promise<void> {
    while (!this.signal.aborted) {
      await this.follow().catch((error) => (this.lastError = messageOf(error)));
      await systemClock.sleep(RETRY_MS, this.signal);
    }
  }

  protected abstract follow(): Promise<void>;

  /** Sends a GET, or a POST if there is a body. */
  protected async open(path: string, body?: object): Promise<IncomingMessage> {
    const { url, token } = this.address;
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const options = { method: body ? 'POST' : 'GET', headers, agent: false, signal: this.signal };
    const sent = request(url + path, options).on('error', () => undefined);
    const [response] = (await once(sent.end(JSON.stringify(body)), 'response')) as [
      IncomingMessage,
    ];
    if (response.statusCode !== 200) throw new Refusal(response.statusCode, await text(response));
    return response.setEncoding('utf8');
  }

  protected async *read(path: string, body?: object): AsyncGenerator<string> {
    const response = await this.open(path, body);
    this.port = response.socket.localPort;
    for await (const chunk of response) {
      while (this.isStalled && !this.signal.aborted) await systemClock.sleep(RETRY_MS, this.signal);
      yield chunk;
    }
  }
}
