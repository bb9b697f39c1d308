import http from 'node:http';
import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { systemClock } from '@/lib/async/clock';
import { onAbort } from '@/lib/async/lifetime';
import { Dialer } from './dialer';
import { Http2Session, isRefusedStream } from './http2-session';
import type { RawRequest, RawResponse, Transport, Network } from './network';

type Connected = (error: unknown, socket?: Socket) => void;

/** Reuses connections to one server: HTTP/2 where it is offered, else HTTP/1.1. */
export class ConnectionPool implements Transport {
  private sessions: Http2Session[] = [];
  private opening: Promise<void> | undefined;
  private speaksOnlyHttp1: boolean;
  /** The socket on which the server declined HTTP/2. It is kept for the first HTTP/1.1 request. */
  private spare: Socket | undefined;
  private readonly agent = new http.Agent({ keepAlive: true, maxFreeSockets: 2 });

  constructor(private readonly dialer: Dialer) {
    this.speaksOnlyHttp1 = dialer.server.protocol === 'http:' && !dialer.endpoint.isHttp2Only;
    const createConnection = (_: unknown, connected: Connected): void => {
      const { spare } = this;
      this.spare = undefined;
      const socket = spare?.writable ? Promise.resolve(spare) : dialer.dial(['http/1.1']);
      socket.then((ready) => connected(null, ready), connected);
    };
    Object.assign(this.agent, { createConnection });
  }

  async send(request: RawRequest): Promise<RawResponse> {
    if (request.handshake) {
      const socket = await this.dialer.dialForUpgrade(request.signal);
      const headers = { ...request.headers, host: this.dialer.server.host };
      return request.handshake(socket, { ...request, headers });
    }
    try {
      return await this.sendOnce(request);
    } catch (error) {
      if (!isRefusedStream(error)) throw error;
      return this.sendOnce(request);
    }
  }

  private async sendOnce(request: RawRequest): Promise<RawResponse> {
    while (!this.speaksOnlyHttp1) {
      request.signal.throwIfAborted();
      const session = this.sessions.find((one) => one.hasRoom);
      if (session) return session.send(request);
      this.opening ??= this.openSession().finally(() => (this.opening = undefined));
      await this.opening;
    }
    return this.sendHttp1(request);
  }

  private async openSession(): Promise<void> {
    const { isHttp2Only } = this.dialer.endpoint;
    const socket = await this.dialer.dial(isHttp2Only ? ['h2'] : ['h2', 'http/1.1']);
    if (!isHttp2Only && (socket as TLSSocket).alpnProtocol !== 'h2') {
      this.speaksOnlyHttp1 = true;
      this.spare = socket;
      return;
    }
    const session = await Http2Session.open(this.dialer.server.origin, socket);
    if (!session.isOpen) throw new Error('the server closed the connection at once');
    this.sessions = [...this.sessions.filter((one) => one.isOpen), session];
  }

  private sendHttp1(request: RawRequest): Promise<RawResponse> {
    const { method, path, headers, body, signal } = request;
    const { server, forwardingHeaders } = this.dialer;
    return new Promise((resolve, reject) => {
      const outgoing = http.request({
        agent: this.agent,
        method,
        path: forwardingHeaders ? server.origin + path : path,
        headers: { ...headers, ...forwardingHeaders, host: server.host },
      });
      let incoming: http.IncomingMessage | undefined;
      const forget = onAbort(signal, () => {
        if (!incoming?.readableEnded) outgoing.destroy();
        reject(signal.reason);
      });
      outgoing.once('close', forget);
      outgoing.on('error', (error: NodeJS.ErrnoException) => {
        // The server may close an idle connection just as it is taken up again.
        const raced = outgoing.reusedSocket && error.code === 'ECONNRESET' && method === 'GET';
        if (raced && !incoming && !signal.aborted) resolve(this.sendHttp1(request));
        else reject(error);
      });
      outgoing.once('response', (response) => {
        incoming = response.on('error', () => undefined);
        const { statusCode: status = 0, headers } = response;
        resolve({ status, headers, body: response, isComplete: () => response.complete });
      });
      outgoing.end(body);
    });
  }
}

export const systemNetwork: Network = {
  clock: systemClock,
  connect: (endpoint, credentials, signal) =>
    new ConnectionPool(new Dialer(endpoint, credentials, signal)),
};
