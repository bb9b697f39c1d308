import { includesText } from '@/components/ui/format';
import type { InterpreterList } from '@/lib/api/features/interpreters';
import { PURPOSE_TEXTS } from './purposes';
import { needsAttention } from './rule-trouble';

export const VIEW_TITLES = { all: 'All', trouble: 'Needs attention', unruled: 'No rule yet' };

export type ViewId = keyof typeof VIEW_TITLES;

export const VIEW_IDS = Object.keys(VIEW_TITLES) as ViewId[];

export type ListView = Pick<InterpreterList, 'items' | 'unruled'>;

/** Returns the contents of each view. An item must match every word of the filter. */
export function viewsOf(list: ListView | undefined, filter: string): Record<ViewId, ListView> {
  const words = filter.split(/\s+/);
  const matches = (...texts: string[]) =>
    words.every((word) => includesText(texts.join('\n'), word));
  const items = (list?.items ?? []).filter(({ name, target, kinds, operations }) => {
    const titles = operations.map((operation) => PURPOSE_TEXTS[operation].title);
    return matches(name, target.apiVersion, target.kind, ...kinds, ...operations, ...titles);
  });
  const unruled = (list?.unruled ?? []).filter(({ kind, target }) =>
    matches(kind, target.apiVersion, target.kind),
  );
  return {
    all: { items, unruled },
    trouble: { items: items.filter(needsAttention), unruled: [] },
    unruled: { items: [], unruled },
  };
}
