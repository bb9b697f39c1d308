import { LoaderCircle, Lock, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Age } from '@/components/ui/age';
import { Notice } from '@/components/ui/notice';
import type { RuleHome } from '@/lib/api/features/interpreters';

/** Warns that the rules shown may be out of date, or that saving is disabled. */
export function HomeNotices({ home }: { home: RuleHome }): ReactNode {
  const { hub, synced, state, message, since, refusal } = home;
  const isSyncing = state === 'syncing';
  return (
    <>
      {(!synced || state !== 'live') && (
        <Notice icon={isSyncing ? LoaderCircle : TriangleAlert} tone={isSyncing ? 'plain' : 'warn'}>
          <strong className="font-semibold">
            {synced ? 'These rules may be out of date.' : 'The rules are not loaded.'}
          </strong>{' '}
          {hub === null ? 'The database' : `The hub ${hub}`} has been {state} for{' '}
          <Age time={since} />. <span className="text-muted">{message}</span>
        </Notice>
      )}
      {refusal && (
        <Notice icon={Lock}>
          <strong className="font-semibold">Saving is disabled.</strong> {refusal}
        </Notice>
      )}
    </>
  );
}

/**
 * Goes directly above a button that writes. It says that the write is disabled, or goes to a hub.
 */
export function WriteWarning({ home: { hub, refusal } }: { home: RuleHome }): ReactNode {
  if (refusal) {
    return (
      <Notice icon={Lock} edge="top">
        <strong className="font-semibold">Saving is disabled.</strong> {refusal}
      </Notice>
    );
  }
  if (hub === null) return null;
  return (
    <Notice icon={TriangleAlert} tone="warn" edge="top">
      <strong className="font-semibold">This writes to the hub “{hub}”.</strong> A Karmada that runs
      there will act on it.
    </Notice>
  );
}
