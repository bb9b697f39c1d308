import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { PURPOSE_TEXTS } from '@/components/interpreters/purposes';
import { isAccountedFor } from '@/lib/api/coverage';
import type { Preview } from '@/lib/api/features/interpreters';

const NAMED = 5;

function some(names: string[]): string {
  const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : '';
  return names.slice(0, NAMED).join(', ') + more;
}

function caveatsOf({ state, shadowed, kinds, untriedKinds }: Preview): string[] {
  const gaps = kinds
    .flatMap(({ coverage }) => coverage.clusters)
    .filter((cluster) => !isAccountedFor(cluster.state) && !cluster.unselected)
    .map((cluster) => `${cluster.name} is ${cluster.state}`);
  return [
    state === 'stopped' &&
      'The script ran away three times, so the rest was not tried. Saved like this, the rule would be suspended.',
    ...shadowed.map(
      ({ operation, by }) =>
        `${PURPOSE_TEXTS[operation].title} would have no effect, because ${by} ranks higher.`,
    ),
    state !== 'syncing' &&
      gaps.length > 0 &&
      `This is not the whole fleet: ${some([...new Set(gaps)])}.`,
    untriedKinds.length > 0 &&
      `The target matches too many kinds to try them all. Left out: ${some(untriedKinds)}.`,
  ].filter((caveat) => caveat !== false);
}

/** Lists the reasons why the real effect of saving may differ from the preview. */
export function PreviewCaveats({ preview }: { preview: Preview }): ReactNode {
  return caveatsOf(preview).map((caveat) => (
    <p key={caveat} className="flex gap-2 rounded-lg bg-warn-soft px-3 py-2 wrap-anywhere">
      <TriangleAlert className="mt-[3px] text-warn" />
      {caveat}
    </p>
  ));
}
