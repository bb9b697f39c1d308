import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { ApiError, isApiError } from '@/lib/api/errors';
import type { ForwardInfo } from '@/lib/api/features/forwards';
import type { PodTarget } from '@/lib/api/features/terminals';
import { LIMITS } from '@/lib/api/limits';
import { onAbort } from '@/lib/async/lifetime';
import { localPortFor } from '@/lib/kube/kubectl-commands';
import { causeOf } from '@/lib/streaming/errors';
import { REVIEW_EVERY_MS, reviewCreate } from '@/lib/streaming/permission';
import type { StreamingServices } from '@/lib/streaming/services';
import type { Session } from '@/lib/streaming/sessions';
import { containerIn } from '@/lib/streaming/targets';
import { findBackend, type Backend } from './backend';
import { carry } from './connection';

const LOOPBACK = '127.0.0.1';

/** How often an idle forward checks its pod, so that its state is true. */
const CHECK_MS = 3000;

/** One listening port. Each of its connections goes to whichever pod the target has at that moment. */
export class Forward {
  private readonly server = createServer(
    { allowHalfOpen: true, noDelay: true, pauseOnConnect: true },
    (client) => void this.accept(client),
  );
  /** Oldest first, each with its pod once it has one. */
  private readonly clients = new Map<Socket, string>();
  private localPort = 0;
  private pod = '';
  /** Why there is no pod to reach, and why the last connection to this one failed. */
  private problems = { waiting: '', failing: '' };
  private checking: Promise<Backend> | undefined;

  constructor(
    private readonly target: PodTarget,
    private readonly port: number,
    readonly session: Session,
    private readonly services: StreamingServices,
    private readonly onChange: () => void,
  ) {
    onAbort(session.signal, () => {
      this.server.close();
      for (const client of this.clients.keys()) client.destroy();
      session.release();
      onChange();
    });
  }

  get info(): ForwardInfo {
    const { session, port, localPort, problems } = this;
    const { uid, ...target } = this.target;
    const messages = { ended: session.cause?.message, ...problems };
    const state = (['ended', 'waiting', 'failing'] as const).find((one) => messages[one]);
    return {
      id: session.id,
      target,
      port,
      localPort,
      state: state ?? 'ready',
      message: (state && messages[state]) ?? '',
      pod: state === 'ended' || state === 'waiting' ? '' : this.pod,
      connections: this.clients.size,
    };
  }

  /** Throws unless there is a pod to reach, and the local port can be had. */
  async start(localPort: number | undefined): Promise<void> {
    await this.check();
    if (localPort) await this.listen(localPort);
    else await this.listen(localPortFor(this.port)).catch(() => this.listen(0));
    const { clock, signal } = this.session;
    clock.every(CHECK_MS, signal, () => void this.check().catch(() => undefined));
    // Connections may outlast their pod's readiness, so older pods are reviewed too.
    clock.every(REVIEW_EVERY_MS, signal, () => {
      for (const pod of new Set([this.pod, ...this.clients.values()]))
        if (pod) void this.review(pod);
    });
  }

  private async listen(port: number): Promise<void> {
    const { signal } = this.session;
    try {
      await once(this.server.listen({ port, host: LOOPBACK, signal }), 'listening', { signal });
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      const cause = code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${code})`;
      throw new ApiError('conflict', `The local port ${port} ${cause}. Choose another.`);
    }
    this.localPort = (this.server.address() as AddressInfo).port;
    // As when the process is out of file descriptors. The connection is lost, and the next may work.
    this.server.on('error', (error) => this.report({ failing: causeOf(error) }));
  }

  /** Connections that arrive together share one check. */
  private check(): Promise<Backend> {
    return (this.checking ??= this.findPermittedBackend().finally(
      () => (this.checking = undefined),
    ));
  }

  private async findPermittedBackend(): Promise<Backend> {
    const { services, session, target, port } = this;
    const { caller, signal } = session;
    try {
      const backend = await findBackend({ services, caller, target, port, signal }, this.pod);
      if (backend.pod !== this.pod) {
        const refusal = await this.review(backend.pod);
        if (refusal) throw refusal;
        this.problems.failing = '';
        this.pod = backend.pod;
      }
      this.report({ waiting: '' });
      return backend;
    } catch (error) {
      if (isApiError(error) && error.code === 'unknown-cluster') session.end(error);
      this.report({ waiting: causeOf(error) });
      throw error;
    }
  }

  /** Ends the forward if its permission is gone. */
  private async review(pod: string): Promise<ApiError | undefined> {
    const { services, session, target } = this;
    const { cluster, namespace } = target;
    const place = { cluster, namespace, name: pod, subresource: 'portforward' };
    const refusal = await reviewCreate(
      services.fleet.clusters,
      session.caller,
      place,
      session.signal,
    );
    if (refusal?.code === 'forbidden') session.end(refusal);
    return refusal;
  }

  /** A client that has closed looks like one that still waits for a reply, so it lingers only while there is room. */
  private makeRoom(): boolean {
    if (this.clients.size < LIMITS.connectionsPerForward) return true;
    const finished = [...this.clients.keys()].find((client) => client.readableEnded);
    return finished !== undefined && this.clients.delete(finished.destroy());
  }

  private async accept(client: Socket): Promise<void> {
    const { services, session, target } = this;
    client.on('error', () => undefined);
    if (!this.makeRoom()) {
      this.report({
        failing: `It is at the limit of ${LIMITS.connectionsPerForward} connections.`,
      });
      return void client.destroy();
    }
    this.clients.set(client, '');
    client.once('close', () => {
      this.clients.delete(client);
      this.onChange();
    });
    const backend = await this.check().catch(() => undefined);
    if (!backend || client.destroyed) return void client.destroy();
    this.clients.set(client, backend.pod);
    try {
      const address = containerIn(services, session, { ...target, name: backend.pod }, '');
      const onReply = (): void => this.report({ failing: '' });
      const complaint = await carry(
        client,
        address,
        { port: backend.port, onReply },
        session.signal,
      );
      const refused = `Nothing listens on port ${backend.port} in the pod.`;
      if (complaint)
        this.report({ failing: /connection refused/i.test(complaint) ? refused : complaint });
      client.destroySoon();
    } catch (error) {
      if (!client.destroyed) this.report({ failing: causeOf(error) });
      client.destroy();
    }
  }

  private report(change: Partial<Forward['problems']>): void {
    this.problems = { ...this.problems, ...change };
    this.onChange();
  }
}
