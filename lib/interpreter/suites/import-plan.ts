import type { ImportItem, ImportReport } from '@/lib/api/features/interpreters';

const ACTIONS: Record<ImportItem['action'], { planned: string; done: string }> = {
  add: { planned: 'to add', done: 'added' },
  replace: { planned: 'to replace', done: 'replaced' },
  unchanged: { planned: 'unchanged', done: 'unchanged' },
  refuse: { planned: 'refused', done: 'refused' },
};

export function describeItem(item: ImportItem): string {
  const { action, name, from, target, reason, warnings = [] } = item;
  const subject = [name, target && `(${target.apiVersion} ${target.kind})`, name && 'from', from];
  const line = action.padEnd(10) + subject.filter(Boolean).join(' ');
  const notes = reason ? [reason] : warnings.map((warning) => `Warning: ${warning}`);
  return [line, ...notes].join(`\n${''.padEnd(10)}`);
}

export function summarise({ items, written }: ImportReport): string {
  const counts = Object.entries(ACTIONS).map(([action, { planned, done }]) => {
    return `${items.filter((item) => item.action === action).length} ${written ? done : planned}`;
  });
  return counts.join(', ');
}

/** The versions that a plan was made against. A write refuses a rule that has changed since. */
export function versionsOf({ items }: ImportReport): Record<string, string> {
  const known = items.flatMap(({ name, resourceVersion }) =>
    resourceVersion === undefined ? [] : [[name, resourceVersion]],
  );
  return Object.fromEntries(known);
}
