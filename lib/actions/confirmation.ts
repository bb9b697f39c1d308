import { ApiError } from '@/lib/api/errors';
import type { ActionTarget, ActionType, Confirmation } from '@/lib/api/features/actions';
import type { Fleet } from '@/lib/cache/fleet';
import { twinFinder, isProtected } from '@/lib/cache/twins';
import { CRDS } from '@/lib/clusters/default-kinds';
import { listSome } from '@/lib/clusters/status';

const HOLDERS = ['namespaces', CRDS];

/** What must be typed before these writes. The phrase names what is most at stake. */
export function confirmationFor(
  fleet: Fleet,
  type: ActionType | 'exec',
  targets: ActionTarget[],
): Confirmation | null {
  const clusters = [...new Set(targets.map(({ cluster }) => cluster))];
  const twinsOf = twinFinder(fleet);
  const guarded = clusters.filter((name) => {
    const cluster = fleet.clusters.get(name);
    return isProtected(cluster, twinsOf(cluster));
  });
  const doomed = targets.filter(({ kind }) => type === 'delete' && HOLDERS.includes(kind));
  const names = [...new Set(doomed.map(({ name }) => name))];
  const reasons = [
    names.length > 0 && `Deleting ${listSome(names)} deletes every object that it holds.`,
    clusters.length > 1 && `This writes to ${clusters.length} clusters.`,
    guarded.length > 0 && `${listSome(guarded)} ${guarded.length > 1 ? 'are' : 'is'} protected.`,
  ].filter((reason) => reason !== false);
  if (reasons.length === 0) return null;

  const where = clusters.length > 1 ? `${clusters.length} clusters` : clusters[0]!;
  if (type !== 'delete' && type !== 'evict' && type !== 'drain') return { phrase: where, reasons };
  const lost = doomed.length > 0 ? doomed : targets;
  const isOneName = lost.every(({ name }) => name === lost[0]!.name);
  const what = isOneName ? lost[0]!.name : `${lost.length} objects`;
  return { phrase: `${type} ${what} in ${where}`, reasons };
}

/** Throws unless the phrase was typed. The error carries what is needed. */
export function demandConfirmation(needed: Confirmation | null, typed: string): void {
  if (!needed || typed.trim() === needed.phrase) return;
  const message = `${needed.reasons.join(' ')} The confirmation must be "${needed.phrase}".`;
  throw new ApiError('confirmation-required', message, { confirmation: needed });
}
