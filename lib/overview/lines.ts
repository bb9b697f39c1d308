import { FEW_PROBLEMS, PROBLEMS_PER_PAGE } from '@/lib/api/values/overview';
import { compareText } from '@/lib/kube/text';
import { groupBy, sumByKey, sumOf } from '@/lib/scatter/aggregate';
import { mutedUntil, type Members, type Mute } from './mutes';
import type { Group } from './problems';
import { refusedWorkload, type Refusal } from './warnings';

/** The few facts about a group that decide whether the overview shows it, and in which position. */
export interface Outline extends Pick<Group, 'id' | 'since' | 'isEarly'> {
  count: number;
  isOfNodes: boolean;
  /**
   * Set only while the group is not yet stuck and lacks pods: its workloads, as `refusedWorkload`
   * writes them.
   */
  workloads?: string[];
  /** Set only for a line that has a mute. */
  members?: Members;
}

export interface Line extends Pick<Outline, 'id' | 'since' | 'count' | 'isOfNodes'> {
  mutedUntil: string | undefined;
}

/** A failing node explains the failures of its pods, so nodes come before all else. */
const nodesFirst = (a: Line, b: Line): number => Number(b.isOfNodes) - Number(a.isOfNodes);
const newestFirst = (a: Line, b: Line): number => b.since - a.since || compareText(a.id, b.id);

/**
 * One page of the problems, then the muted ones, and how many are not muted. Pages are cut by how
 * many objects a problem has, so that a flood of small ones pushes no large one off the first.
 */
export function chooseLines(
  { outlines, refusals }: { outlines: Outline[]; refusals: Refusal[] },
  mutes: Mute[],
  asked: number,
): { shown: Line[]; total: number; offset: number } {
  const mutesById = new Map(mutes.map((mute) => [mute.key, mute]));
  const refused = new Set(refusals.map(refusedWorkload));
  const isDue = ({ isEarly, workloads = [] }: Outline): boolean =>
    !isEarly || workloads.some((one) => refused.has(one));
  const lines = groupBy(outlines, ({ id }) => id)
    .filter((alike) => alike.some(isDue))
    .map((alike): Line => {
      const { id, isOfNodes } = alike[0]!;
      const mute = mutesById.get(id);
      return {
        id,
        isOfNodes,
        since: Math.min(...alike.map(({ since }) => since)),
        count: sumOf(alike, ({ count }) => count),
        mutedUntil:
          mute && mutedUntil(mute, [...sumByKey(alike.flatMap(({ members = [] }) => members))]),
      };
    })
    .sort((a, b) => nodesFirst(a, b) || b.count - a.count || newestFirst(a, b));
  const unmuted = lines.filter((line) => !line.mutedUntil);
  const muted = lines.filter((line) => line.mutedUntil).sort(newestFirst);
  // Problems can heal while a later page is open. An empty page must not suggest that there are
  // none.
  const offset = asked < unmuted.length ? asked : 0;
  const page = unmuted
    .slice(offset, offset + PROBLEMS_PER_PAGE)
    .sort((a, b) => (unmuted.length > FEW_PROBLEMS && nodesFirst(a, b)) || newestFirst(a, b));
  return { shown: [...page, ...muted], total: unmuted.length, offset };
}
