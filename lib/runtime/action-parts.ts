import type { Caller } from '@/lib/access/caller';
import { Actions } from '@/lib/actions/actions';
import { Audit } from '@/lib/actions/audit';
import { auditReader } from '@/lib/actions/read-audit';
import { reveal } from '@/lib/actions/reveal';
import type { RevealedValue, RevealRequest } from '@/lib/api/actions';
import { AuditRecords } from '@/lib/database/audit-records';
import { Gateway } from '@/lib/gateway/gateway';
import type { Cache } from '@/lib/gateway/reads/cache';
import { OwnCache } from '@/lib/gateway/reads/own-cache';
import { ShardedCache } from '@/lib/gateway/sharded/sharded-cache';
import type { Foundation } from './foundation';
import type { ReadingTable } from './readings';

export interface ActionParts {
  actions: Actions;
  audit: Audit;
  gateway: Gateway;
  cache: Cache;
  reveal(request: RevealRequest, caller: Caller): Promise<RevealedValue>;
}

/** All that writes to a cluster or shows a Secret for a user, and the audit log of it. */
export function startActions(context: Foundation): {
  parts: ActionParts;
  readings: Pick<ReadingTable, 'audit'>;
} {
  const { fleet, readers, shards, windows, database, settings, secrets, log, signal } = context;
  const own = new OwnCache(readers, signal);
  const onError = (error: unknown): void =>
    log.error({ err: error }, 'Cannot write the audit log.');
  const audit = new Audit(new AuditRecords(database), onError);
  return {
    parts: {
      audit,
      actions: new Actions({
        readers,
        fleet,
        windows,
        audit,
        isReadOnly: settings.readOnly,
        fingerprintKey: secrets.token,
        signal,
      }),
      gateway: new Gateway(settings.readOnly),
      cache: shards.hasPeers ? new ShardedCache(readers, own, shards) : own,
      reveal: (request, caller) => reveal({ fleet, audit, signal }, request, caller),
    },
    readings: { audit: { everyMs: 1000, read: auditReader(audit, readers, shards) } },
  };
}
