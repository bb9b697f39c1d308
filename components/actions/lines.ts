import type { ActionTarget, TargetPreview, TargetResult } from '@/lib/api/features/actions';

/**
 * One target and its state, which is `chosen` before the dry run and `waiting` while it is queued
 * in a run.
 */
export interface Line extends Omit<TargetPreview, 'state'> {
  state: 'chosen' | 'waiting' | TargetPreview['state'] | TargetResult['outcome'];
}

export function targetKey({ cluster, kind, namespace, name }: ActionTarget): string {
  return JSON.stringify([cluster, kind, namespace, name]);
}

export function chosenLine(target: ActionTarget): Line {
  return { target, state: 'chosen', message: '', changes: [], warnings: [] };
}

export function isSettled({ state }: Line): boolean {
  return state === 'done' || state === 'unchanged';
}

/** A refused dry run returns no revisions, so each line keeps the ones that it had. */
export function withKnownRevisions(checked: Line[], before: Line[]): Line[] {
  const known = new Map(before.map(({ target, revisions }) => [targetKey(target), revisions]));
  return checked.map((line) => ({ revisions: known.get(targetKey(line.target)), ...line }));
}

export function withResult(lines: Line[], result: TargetResult): Line[] {
  const { target, outcome, message, warnings = [] } = result;
  const key = targetKey(target);
  return lines.map((line) => {
    if (targetKey(line.target) !== key) return line;
    const added = warnings.filter(
      (one) => !line.warnings.some((old) => old.message === one.message),
    );
    return { ...line, state: outcome, message, warnings: [...line.warnings, ...added] };
  });
}

export function withState(lines: Line[], from: Line['state'], change: Partial<Line>): Line[] {
  return lines.map((line) => (line.state === from ? { ...line, ...change } : line));
}
