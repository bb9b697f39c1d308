import type { Gap } from '@/lib/api/features/changes';
import type { Catalog } from '@/lib/sources/catalog';
import { mergeGaps, NOTICE_MS } from './archive/gaps';
import type { ArchiveResult } from './protocol';

/**
 * The gaps of a kind only for the time in which a cluster may have served it: never, unless it does
 * now or history shows that it had the CRD, and not after the CRD's deletion. A cluster whose kinds
 * are not all known keeps all of its gaps.
 */
export function servedGaps(
  { gaps, definitions }: Pick<ArchiveResult, 'gaps' | 'definitions'>,
  catalogOf: (cluster: string) => Catalog | undefined,
): Gap[] {
  const definedUntil = new Map(
    definitions.map(({ cluster, name, deletedAt = Infinity }) => [`${name} ${cluster}`, deletedAt]),
  );
  const servedUntil = (cluster: string, kind: string): number => {
    const catalog = catalogOf(cluster);
    if (!catalog || catalog.failedGroups.size > 0 || catalog.resources.has(kind)) return Infinity;
    return definedUntil.get(`${kind} ${cluster}`) ?? -Infinity;
  };
  const isServed = ({ clusters, kinds = [] }: Gap): boolean =>
    clusters.every((cluster) => kinds.every((kind) => servedUntil(cluster, kind) === Infinity));
  if (gaps.every(isServed)) return gaps;

  const partsIn = (cluster: string, gap: Gap): Gap[] => {
    const own = { ...gap, clusters: [cluster] };
    if (!gap.kinds) return [own];
    const end = gap.to === null ? Infinity : Date.parse(gap.to);
    const throughout = gap.kinds.filter((kind) => servedUntil(cluster, kind) >= end);
    const shortened = gap.kinds.flatMap((kind) => {
      const until = servedUntil(cluster, kind);
      if (until >= end || until < Date.parse(gap.from) + NOTICE_MS) return [];
      return [{ ...own, kinds: [kind], to: new Date(until).toISOString() }];
    });
    return throughout.length > 0 ? [{ ...own, kinds: throughout }, ...shortened] : shortened;
  };
  return mergeGaps(gaps.flatMap((gap) => gap.clusters.flatMap((cluster) => partsIn(cluster, gap))));
}
