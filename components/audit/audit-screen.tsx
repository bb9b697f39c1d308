'use client';

import { ClipboardList } from 'lucide-react';
import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useLatest, useTopic } from '@/components/data/use-stream';
import { NoData } from '@/components/fleet/no-data';
import { ShardNotice } from '@/components/fleet/shard-notice';
import { useScope } from '@/components/fleet/use-scope';
import { useDebounced } from '@/components/hooks/use-debounced';
import { Segments } from '@/components/ui/inputs/segments';
import { Pager } from '@/components/ui/pager';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import { StateMessage } from '@/components/ui/state-message';
import { AUDIT_TYPES } from '@/lib/api/values/audit';
import { AuditTable } from './audit-table';

const PAGE = 100;

const PARSERS = {
  text: parseAsString.withDefault(''),
  type: parseAsStringLiteral(['all', ...AUDIT_TYPES]).withDefault('all'),
  offset: parseAsInteger.withDefault(0),
};

export function AuditScreen(): ReactNode {
  const [scope] = useScope();
  const [view, change] = useQueryStates(PARSERS);
  const text = useDebounced(view.text, 150);
  const type = view.type === 'all' ? undefined : view.type;
  const offset = Math.max(0, view.offset);
  const subscription = useTopic('audit', { ...scope, text, type, offset, limit: PAGE });
  const latest = useLatest(subscription);
  const log = subscription.failure ? undefined : latest;
  const isNarrowed = text || type || scope.cluster.length + scope.namespace.length > 0;

  return (
    <>
      <ScreenBar title="Audit log">
        <ScreenFilter
          label="Filter by user, action or object"
          value={view.text}
          onChange={(next) => void change({ text: next, offset: 0 })}
        />
        <Segments
          label="Entries"
          titles={{ all: 'All', write: 'Writes', reveal: 'Secret reveals' }}
          value={view.type}
          onChange={(next) => void change({ type: next, offset: 0 })}
        />
      </ScreenBar>
      {!log && <NoData noun="audit entries" cause={subscription.failure?.message} />}
      {log?.total === 0 && (
        <StateMessage
          icon={ClipboardList}
          title={isNarrowed ? 'No entry matches' : 'Nothing has been recorded yet'}
        >
          Every write through Fleetglass is listed here, and every reveal of a Secret&apos;s values.
        </StateMessage>
      )}
      {log && log.total > 0 && (
        <>
          <AuditTable entries={log.items} />
          <Pager
            offset={offset}
            size={PAGE}
            total={log.total}
            onChange={(next) => void change({ offset: next })}
          />
        </>
      )}
      <ShardNotice shards={log?.shards} />
    </>
  );
}
