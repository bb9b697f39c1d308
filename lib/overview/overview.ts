import type { Caller } from '@/lib/access/caller';
import type { Overview, OverviewRequest, Problem } from '@/lib/api/overview';
import type { Readers } from '@/lib/query/readers';
import { groupBy, sumByKey, sumOf } from '@/lib/scatter/aggregate';
import { mergeCachedKinds } from '@/lib/scatter/combined-coverage';
import type { Gather, ScatterGather } from '@/lib/scatter/scatter-gather';
import type { ShardResults } from '@/lib/scatter/shard-results';
import {
  exemptionsOf,
  mergeLookups,
  type Exemptions,
  type LookupResults,
  type Lookups,
} from './exemptions';
import { chooseLines } from './lines';
import type { Mute } from './mute';
import {
  OverviewParts,
  type Details,
  type DetailsRequest,
  type LookupRequest,
  type OverviewPart,
  type PartRequest,
} from './part';
import { problemOf } from './problems';
import { mergeUpgradeFacts } from './upgrade';
import { mergeWarnings, refusalMessage } from './warnings';

export interface MuteStore {
  of(caller: Caller): Mute[];
  setUntil(key: string, until: string, caller: Caller): void;
}

/** What is broken across the fleet. The shards say what there is, and then describe what is shown. */
export class Overviews {
  private readonly lookups: Gather<OverviewRequest, Lookups>;
  private readonly lookUp: Gather<LookupRequest, LookupResults>;
  private readonly outline: Gather<PartRequest, OverviewPart>;
  private readonly describe: Gather<DetailsRequest, Details>;

  constructor(
    private readonly readers: Readers,
    shards: ScatterGather,
    signal: AbortSignal,
  ) {
    const parts = new OverviewParts(readers, signal);
    this.lookups = shards.read('overview-lookups', (request, { permissions }) =>
      parts.lookups(request, permissions),
    );
    this.lookUp = shards.read('overview-results', (request, { permissions }) =>
      parts.lookUp(request, permissions),
    );
    this.outline = shards.read('overview', (request, { permissions }) =>
      parts.part(request, permissions),
    );
    this.describe = shards.read('problems', (request, { permissions }) =>
      parts.details(request, permissions),
    );
  }

  async read(request: OverviewRequest, caller: Caller, muteStore: MuteStore): Promise<Overview> {
    const mutes = muteStore.of(caller);
    const exemptions = await this.findExemptions(request, caller);
    const outlined = await this.outline({ ...request, exemptions, mutes }, caller);
    const outlines = outlined.parts.flatMap((part) => part.outlines);
    const refusals = outlined.parts.flatMap((part) => part.refusals);
    const { shown, total, offset } = chooseLines({ outlines, refusals }, mutes, request.offset);
    const warnings = mergeWarnings(outlined.parts.flatMap((part) => part.warnings));
    const details = outlined.own.facts
      ? outlined.map(({ facts = [], warnings }) => ({ facts, warnings }))
      : await this.describe(
          { ...request, exemptions, warnings, ids: shown.map(({ id }) => id) },
          caller,
        );

    const facts = groupBy(
      details.parts.flatMap((part) => part.facts),
      ({ id }) => id,
    );
    const factsById = new Map(facts.map((alike) => [alike[0]!.id, alike]));
    const kindIdOf = (name: string): string | null =>
      this.readers.directory.ofType('', name)?.id ?? null;
    const problems = shown.flatMap(({ id, since, mutedUntil }): Problem[] => {
      const parts = factsById.get(id);
      if (!parts?.some(({ clusters }) => clusters.length > 0)) return [];
      const problem = problemOf(parts, since, kindIdOf);
      return [{ ...problem, message: refusalMessage(problem, refusals), mutedUntil }];
    });
    // A mute without members keeps to those that it first meets.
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

  private async findExemptions(request: OverviewRequest, caller: Caller): Promise<Exemptions> {
    const lookups = mergeLookups((await this.lookups(request, caller)).parts);
    const { owners, classes } = lookups;
    if (owners.length + classes.length === 0) return [];
    return exemptionsOf(lookups, await this.lookUp({ ...request, owners, classes }, caller));
  }
}

function mergeFigures(
  results: ShardResults<OverviewPart>,
): Pick<Overview, 'clusters' | 'trend' | 'upgrade'> {
  const { own, parts, byShard } = results;
  const heat = parts.flatMap((part) => part.clusters);
  const pods = sumByKey(heat.map((one) => [one.name, one.pods]));
  const broken = sumByKey(heat.map((one) => [one.name, one.broken]));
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
