import { type Coverage, provesAbsence } from '@/lib/api/coverage';
import type {
  ReleaseGrid,
  ReleaseRow,
  ReleasesRequest,
  Standing,
} from '@/lib/api/features/releases';
import { groupByKey } from '@/lib/kube/group-by';
import { compareNaturally } from '@/lib/kube/text';
import { parseImage } from '@/lib/kube/values/image';
import { ROLLED_OUT_KINDS } from '@/lib/kube/workloads';
import type { Services, Call } from '@/lib/operations/operation';
import { groupBy } from '@/lib/scatter/aggregate';
import { combineCoverage } from '@/lib/scatter/combined-coverage';
import { readPart } from '@/lib/scatter/scatter-gather';
import type { Copy, CopyGroup } from './copies';
import {
  copiesPart,
  summariesPart,
  type CopiesPart,
  type CopiesRequest,
  type Summary,
  type WorkloadName,
} from './part';
import { describeReleases, imageSetOf, orderReleases, type ImageSet } from './release-order';

const CELLS_PER_PAGE = 10_000;

type Standings = Pick<ReleaseRow, 'standings'>;

const laggardsOf = ({ standings }: Standings): number => standings.behind + standings.unready;

/** A release that has reached only some clusters, and does not work there. */
const isStuck = ({ standings }: Standings): boolean =>
  standings.behind > 0 && standings.unready > 0;

export const RELEASE_PARTS = {
  summaries: readPart((request: ReleasesRequest, { permissions }, { readers }: Services) =>
    summariesPart(readers, request, permissions),
  ),
  copies: readPart((request: CopiesRequest, { permissions }, { readers }: Services) =>
    copiesPart(readers, request, permissions),
  ),
};

/** Workloads by clusters. Those whose newest release has not reached every cluster come first. */
export async function readReleases(
  request: ReleasesRequest,
  { ask, caller }: Call<typeof RELEASE_PARTS>,
): Promise<ReleaseGrid> {
  const summarized = await ask.summaries(request, caller);
  const matching = rank(
    summarized.parts.flatMap((part) => part.summaries),
    request.search,
  );
  const lagging = matching.filter(laggardsOf);
  const chosen = request.lagging ? lagging : matching;
  const { offset } = request;
  const limit = Math.min(request.limit, Math.ceil(CELLS_PER_PAGE / summarized.own.clusters));
  const workloads = chosen.slice(offset, offset + limit).map(({ standings, ...name }) => name);

  const detailed = (await ask.copies({ ...request, workloads }, caller)).and(summarized);
  const coverages = new Map(
    ROLLED_OUT_KINDS.map((kind) => [kind, detailed.cover((part) => part.coverages[kind])]),
  );
  const rows = workloads.flatMap((workload, index) => {
    const copies = detailed.parts.flatMap((part) => part.copies[index]!);
    const running = detailed.parts.flatMap((part) => part.running[index]!);
    return copies.length > 0
      ? [rowOf(workload, copies, running, coverages.get(workload.kind)!)]
      : [];
  });
  const coverage = combineCoverage([...coverages]);
  const clusters = laggardsFirst(
    coverage.clusters.map(({ name }) => name),
    rows,
  );
  return {
    total: chosen.length,
    lagging: lagging.length,
    offset,
    limit,
    clusters,
    rows,
    coverage,
  };
}

function rank(summaries: Summary[], search: string): (WorkloadName & Standings)[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const known = new Map<string, ImageSet>();
  return groupBy(summaries, ({ kind, namespace, name }) => `${kind} ${namespace} ${name}`)
    .flatMap((alike) => {
      const { groups, ...workload } = alike[0]!;
      const { sets, standings } = assess(
        alike.flatMap((one) => one.groups),
        known,
      );
      const images = sets.flatMap((set) => set.images).join(' ');
      const text =
        `${workload.kindName} ${workload.namespace}/${workload.name} ${images}`.toLowerCase();
      return words.every((word) => text.includes(word)) ? [{ ...workload, standings }] : [];
    })
    .sort(
      (a, b) =>
        Number(isStuck(b)) - Number(isStuck(a)) ||
        laggardsOf(b) - laggardsOf(a) ||
        compareNaturally(a.namespace, b.namespace) ||
        compareNaturally(a.name, b.name) ||
        ROLLED_OUT_KINDS.indexOf(a.kind) - ROLLED_OUT_KINDS.indexOf(b.kind),
    );
}

/** Orders one workload's releases, and gives the release and the state of each group of copies. */
function assess(groups: CopyGroup[], known = new Map<string, ImageSet>()) {
  const copies = groups.map(({ images, count, readiness }) => {
    const key = images.join(' ');
    if (!known.has(key)) known.set(key, imageSetOf(images));
    return { set: known.get(key)!, count, readiness };
  });
  const { basis, sets } = orderReleases(copies);
  const standings = { landed: 0, behind: 0, unready: 0, unknown: 0 };
  const places = copies.map(({ set, count, readiness }) => {
    const release = sets.findIndex(({ key }) => key === set.key);
    const isBehind = release > 0 && basis !== 'tied' && readiness !== 'unknown';
    const standing: Standing = isBehind ? 'behind' : readiness;
    standings[standing] += count;
    return { release, standing };
  });
  return { basis, sets, standings, places };
}

function rowOf(
  workload: WorkloadName,
  found: Copy[],
  running: CopiesPart['running'][number],
  coverage: Coverage,
): ReleaseRow {
  const having = new Map(found.map((copy) => [copy.cluster, copy]));
  const copies = [...having.values()].sort((a, b) => compareNaturally(a.cluster, b.cluster));
  const { sets, places, ...standing } = assess(copies);
  const runningIn = groupByKey(running, ([cluster]) => cluster);
  const unread = coverage.clusters.filter((line) => !having.has(line.name) && !provesAbsence(line));
  return {
    ...workload,
    ...standing,
    releases: describeReleases(sets),
    cells: copies.map((copy, at) => ({
      cluster: copy.cluster,
      health: copy.health,
      ready: copy.ready,
      updated: copy.updated,
      desired: copy.desired,
      generation: copy.generation,
      observedGeneration: copy.observedGeneration,
      release: places[at]!.release,
      standing: places[at]!.standing,
      digests: digestsOf(sets[places[at]!.release]!, runningIn.get(copy.cluster) ?? []),
    })),
    unread: unread.map(({ name }) => name),
  };
}

/** A sidecar that a webhook injects is not part of the release. */
function digestsOf({ parsed }: ImageSet, running: CopiesPart['running'][number]): string[] {
  const repositories = parsed.map(({ repository }) => repository);
  const digests = running
    .flatMap(([, imageIds]) => imageIds.split(' '))
    .map(parseImage)
    .filter(({ repository, version }) => repositories.includes(repository) && version.includes('@'))
    .map(({ version }) => version.slice(version.indexOf('@') + 1));
  return [...new Set(digests)].sort();
}

/** Otherwise by name, so that columns seldom move under the reader. */
function laggardsFirst(clusters: string[], rows: ReleaseRow[]): string[] {
  const cells = rows.flatMap((row) => row.cells);
  const late = cells.filter(({ standing }) => standing === 'behind' || standing === 'unready');
  const lagging = new Set(late.map(({ cluster }) => cluster));
  return clusters.sort(
    (a, b) => Number(lagging.has(b)) - Number(lagging.has(a)) || compareNaturally(a, b),
  );
}
