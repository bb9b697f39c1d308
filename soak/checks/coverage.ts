import { isCurrent, type ClusterCoverage, type ClusterState } from '@/lib/api/coverage';
import type { FleetStatus } from '@/lib/api/features/fleet';
import type { RowWindow } from '@/lib/api/window';
import { KINDS, type Kind } from '@/soak/kinds';
import type { Member } from '@/soak/members/member';
import type { Stage } from '@/soak/stage';
import { until, type Objection } from '@/soak/until';
import { readCache } from './equality';

type Wanted = (state: ClusterState) => boolean;

function objectionTo(
  view: string,
  clusters: ClusterCoverage[] | undefined,
  member: Member,
  isWanted: Wanted,
): Objection {
  const found = clusters?.find(({ name }) => name === member.name);
  if (!found) return `${view} says nothing of ${member.name}`;
  return !isWanted(found.state) && `${view} calls ${member.name} ${found.state} (${found.message})`;
}

/** What the open window and the cache say of one kind. The window costs no request, so it is first. */
export async function kindDisagrees(
  stage: Stage,
  member: Member,
  kind: Kind,
  isWanted: Wanted,
): Promise<Objection> {
  const check = (view: string, window?: RowWindow): Objection =>
    objectionTo(`${view} of ${kind.id}`, window?.coverage.clusters, member, isWanted);
  return (
    check('the open window', stage.tab.windows[KINDS.indexOf(kind)]) ||
    check('the cache', await readCache(stage, kind, 1))
  );
}

async function anyDisagrees(stage: Stage, member: Member, isWanted: Wanted): Promise<Objection> {
  for (const kind of KINDS) {
    const objection = await kindDisagrees(stage, member, kind, isWanted);
    if (objection) return objection;
  }
  const { items } = await stage.subject.product.get<FleetStatus>('/api/clusters');
  return objectionTo('/api/clusters', items, member, isWanted);
}

export function expectLive(stage: Stage, member: Member): Promise<void> {
  return until(() => anyDisagrees(stage, member, (state) => state === 'live'));
}

/** Waits until no view passes the member off as current, and each still has its rows. */
export async function expectMarked(stage: Stage, member: Member): Promise<void> {
  await until(() => anyDisagrees(stage, member, (state) => !isCurrent(state)));
  for (const { kind, facets } of stage.tab.windows.filter((window) => window !== undefined)) {
    if (!facets.cluster[member.name]) throw new Error(`${member.name} has lost its ${kind}`);
  }
}
