import { useEffect } from 'react';
import { useStored } from '@/components/data/use-stored';
import type { ActionTarget } from '@/lib/api/features/actions';
import { targetKey } from '@/lib/api/values/actions';
import { isRecord, textAt, valueAt } from '@/lib/kube/object';

/** The YAML that is being edited, and the text that the edit started from. */
export interface EditDraft {
  base: string;
  draft: string;
}

interface StoredDraft extends EditDraft {
  at: number;
}

/** An object may contain a password, so an abandoned draft expires. */
const KEPT_MS = 24 * 3600_000;

function readDrafts(stored: unknown): Record<string, StoredDraft> {
  const drafts = Object.entries(isRecord(stored) ? stored : {}).map(
    ([key, one]): [string, StoredDraft] => [
      key,
      { base: textAt(one, 'base'), draft: textAt(one, 'draft'), at: Number(valueAt(one, 'at')) },
    ],
  );
  return Object.fromEntries(drafts);
}

function unexpired(drafts: Record<string, StoredDraft>): Record<string, StoredDraft> {
  return Object.fromEntries(
    Object.entries(drafts).filter(([, { at }]) => Date.now() - at < KEPT_MS),
  );
}

/** Removes each draft from the browser as it expires, or at once if it has. */
export function useExpireEditDrafts(): void {
  const [drafts, store] = useStored('edit-drafts', readDrafts);
  useEffect(() => {
    const times = Object.values(drafts).map(({ at }) => at);
    if (times.length === 0) return undefined;
    const leftMs = Math.max(0, Math.min(...times) + KEPT_MS - Date.now());
    const timer = setTimeout(() => store(unexpired(drafts)), leftMs);
    return () => clearTimeout(timer);
  }, [drafts, store]);
}

/** Clears the drafts at sign-out, so that the next user cannot read them. */
export function useForgetEditDrafts(): () => void {
  const [, store] = useStored('edit-drafts', readDrafts);
  return () => store({});
}

export function draftKeyOf(target: ActionTarget): string {
  return targetKey(target) + target.uid;
}

/** One stored draft. Calling the setter with no argument deletes it. */
export function useEditDraft(key: string): [EditDraft | undefined, (draft?: EditDraft) => void] {
  const [drafts, store] = useStored('edit-drafts', readDrafts);
  const { [key]: own, ...others } = unexpired(drafts);
  return [
    own,
    (draft) => store(draft ? { ...others, [key]: { ...draft, at: Date.now() } } : others),
  ];
}
