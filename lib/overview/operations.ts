import {
  type Overview,
  type OverviewRequest,
  type Problem,
  overviewOnceRequest,
  overviewRequest,
  muteRequest,
} from '@/lib/api/features/overview';
import { groupByKey } from '@/lib/kube/group-by';
import { type Services, type Call, operation } from '@/lib/operations/operation';
import { sumByKey, sumOf } from '@/lib/scatter/aggregate';
import { mergeCachedKinds } from '@/lib/scatter/combined-coverage';
import { readPart } from '@/lib/scatter/scatter-gather';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { exemptionsOf, mergeLookups, type Exemptions } from './exemptions';
import { chooseLines } from './lines';
import type { Mutes } from './mutes';
import {
  OverviewParts,
  type DetailsRequest,
  type LookupRequest,
  type OverviewPart,
  type PartRequest,
} from './part';
import { problemOf } from './problems';
import { mergeUpgradeFacts } from './upgrade';
import { mergeWarnings, refusalMessage } from './warnings';

interface OverviewServices extends Services {
  overviewParts: OverviewParts;
  mutes: Mutes;
}

/** Problems become stuck, mutes end and the trend moves on though nothing changes. */
const MAX_AGE_MS = 10_000;

const PARTS = {
  lookups: readPart(
    (request: OverviewRequest, { permissions }, { overviewParts }: OverviewServices) =>
      overviewParts.lookups(request, permissions),
  ),
  lookUp: readPart((request: LookupRequest, { permissions }, { overviewParts }: OverviewServices) =>
    overviewParts.lookUp(request, permissions),
  ),
  outline: readPart((request: PartRequest, { permissions }, { overviewParts }: OverviewServices) =>
    overviewParts.outline(request, permissions),
  ),
  details: readPart(
    (request: DetailsRequest, { permissions }, { overviewParts }: OverviewServices) =>
      overviewParts.details(request, permissions),
  ),
};

export const overview = operation({
  summary: 'What is broken across the fleet.',
  input: overviewOnceRequest,
  isShared: true,
  parts: PARTS,
  run: readOverview,
  topic: {
    input: overviewRequest,
    edits: ({ mutes }) => mutes.changes,
    maxAgeMs: () => MAX_AGE_MS,
  },
});

export const muteProblem = operation({
  summary: 'Mutes a line of the overview for a while.',
  input: muteRequest,
  run: (request, { caller }, { mutes }: OverviewServices) => mutes.set(request, caller),
});

/** The shards first outline all problems, and then describe the few that are shown. */
async function readOverview(
  request: OverviewRequest,
  call: Call<typeof PARTS>,
  { readers, mutes: muteStore }: OverviewServices,
): Promise<Overview> {
  const { ask, caller } = call;
  const mutes = muteStore.of(caller);
  const exemptions = await findExemptions(request, call);
  const outlined = await ask.outline({ ...request, exemptions, mutes }, caller);
  const outlines = outlined.parts.flatMap((part) => part.outlines);
  const refusals = outlined.parts.flatMap((part) => part.refusals);
  const { shown, total, offset } = chooseLines({ outlines, refusals }, mutes, request.offset);
  const warnings = mergeWarnings(outlined.parts.flatMap((part) => part.warnings));
  const details = outlined.own.facts
    ? outlined.map(({ facts = [], warnings }) => ({ facts, warnings }))
    : await ask.details(
        { ...request, exemptions, warnings, ids: shown.map(({ id }) => id) },
        caller,
      );

  const factsById = groupByKey(
    details.parts.flatMap((part) => part.facts),
    ({ id }) => id,
  );
  const { directory } = readers;
  const kindIdOf = (name: string): string | null => directory.ofType('', name)?.id ?? null;
  const problems = shown.flatMap(({ id, since, mutedUntil }): Problem[] => {
    const parts = factsById.get(id);
    if (!parts?.some(({ clusters }) => clusters.length > 0)) return [];
    const problem = problemOf(parts, since, kindIdOf);
    return [{ ...problem, message: refusalMessage(problem, refusals), mutedUntil }];
  });
  // A mute that was given only a line's id now covers what that line has at present.
  for (const { key, until } of mutes.filter(({ members }) => !members)) {
    const met = problems.find(({ id, mutedUntil }) => id === key && mutedUntil);
    if (met) muteStore.setUntil(met.key, until, caller);
  }
  const results = outlined.and(details);
  return {
    problems,
    total,
    offset,
    ...mergeFigures(results),
    warnings: mergeWarnings(details.parts.flatMap((part) => part.warnings)),
    crdDrift: results.own.crdDrift,
    coverage: mergeCachedKinds(results).coverage,
  };
}

async function findExemptions(
  request: OverviewRequest,
  { ask, caller }: Call<typeof PARTS>,
): Promise<Exemptions> {
  const lookups = mergeLookups((await ask.lookups(request, caller)).parts);
  const { owners, classes } = lookups;
  if (owners.length + classes.length === 0) return [];
  return exemptionsOf(lookups, await ask.lookUp({ ...request, owners, classes }, caller));
}

function mergeFigures(
  results: ShardResults<OverviewPart>,
): Pick<Overview, 'clusters' | 'trend' | 'upgrade'> {
  const { own, parts, byShard } = results;
  const counts = parts.flatMap((part) => part.clusters);
  const pods = sumByKey(counts.map((one) => [one.name, one.pods]));
  const broken = sumByKey(counts.map((one) => [one.name, one.broken]));
  const points = parts.flatMap((part) => part.trend);
  const facts = results.map(({ upgrade }) => new Map(upgrade.map((one) => [one.cluster, one])));
  return {
    clusters: own.clusters.map(({ name }) => {
      return { name, pods: pods.get(name) ?? 0, broken: broken.get(name) ?? 0 };
    }),
    trend: own.trend.map(({ at }) => {
      const alike = points.filter((point) => point.at === at);
      const atLeast = alike.length < byShard.length || alike.some((point) => point.atLeast);
      return { at, atLeast, broken: sumOf(alike, (point) => point.broken) };
    }),
    upgrade: own.upgrade.map((one) => {
      const holders = results.holdersOf(one.cluster);
      return mergeUpgradeFacts(
        one,
        holders.map((shard) => facts.partOf(shard)?.get(one.cluster)),
      );
    }),
  };
}
