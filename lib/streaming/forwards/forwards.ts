import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import type { ForwardInfo, ForwardRequest } from '@/lib/api/features/forwards';
import { LIMITS } from '@/lib/api/limits';
import { Revision } from '@/lib/async/changes';
import { KINDS_WITH_TEMPLATE } from '@/lib/kube/workloads';
import { audited } from '@/lib/streaming/audited';
import type { StreamingServices } from '@/lib/streaming/services';
import { confirmedTarget } from '@/lib/streaming/targets';
import { Forward } from './forward';

const KINDS = ['pods', 'services', ...KINDS_WITH_TEMPLATE];

/** The operator's port-forwards. They last until they are closed, whether or not a page is open. */
export class Forwards {
  readonly changes = new Revision();
  private readonly all = new Map<string, Forward>();

  constructor(
    /** Whether this is one operator's server on their own machine. Anyone there can use a port. */
    readonly isAvailable: boolean,
    private readonly signal: AbortSignal,
  ) {}

  list(): ForwardInfo[] {
    return [...this.all.values()].map(({ info }) => info);
  }

  async open(
    request: ForwardRequest,
    caller: Caller,
    services: StreamingServices,
  ): Promise<ForwardInfo> {
    if (!this.isAvailable) {
      const advice = 'Download a kubeconfig, and use kubectl port-forward through Fleetglass.';
      const message = `Only a single operator's server on loopback opens local ports. ${advice}`;
      throw new ApiError('forbidden', message);
    }
    const session = services.sessions.open(caller, { pool: 'terminals', until: this.signal });
    try {
      const target = await confirmedTarget(services, request, KINDS);
      const forward = new Forward(target, request.port, session, services, () =>
        this.changes.raise(),
      );
      const detail = `Port ${request.port}`;
      await audited(
        services,
        session,
        { ...target, action: 'port-forward', detail: `${detail}.` },
        async (settle) => {
          await forward.start(request.localPort);
          settle('done', '', `${detail}, at 127.0.0.1:${forward.info.localPort}.`);
        },
      );
      this.forgetOldestEnded();
      this.all.set(session.id, forward);
      this.changes.raise();
      return forward.info;
    } catch (error) {
      session.release();
      throw error;
    }
  }

  /** Returns whether there was such a forward. */
  close(id: string): boolean {
    this.all.get(id)?.session.release();
    this.changes.raise();
    return this.all.delete(id);
  }

  /** One that has ended stays in the list to say why, until it is closed or its room is needed. */
  private forgetOldestEnded(): void {
    const ended = this.list().find(({ state }) => state === 'ended');
    if (ended && this.all.size >= LIMITS.terminalsPerUser) this.all.delete(ended.id);
  }
}
