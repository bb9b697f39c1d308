import type { Gap } from '@/lib/api/features/changes';
import type { Catalog } from '@/lib/sources/catalog';
import { mergeGaps } from './archive/gaps';
import type { ArchiveResult } from './protocol';

/**
 * The gaps without the kinds that a cluster does not serve, unless history shows that it had their
 * CRD. A cluster whose kinds are not all known keeps all of its gaps.
 */
export function servedGaps(
  { gaps, definitions }: Pick<ArchiveResult, 'gaps' | 'definitions'>,
  catalogOf: (cluster: string) => Catalog | undefined,
): Gap[] {
  const defined = new Set(definitions.map(({ cluster, name }) => `${name} ${cluster}`));
  const mayHave = (cluster: string, kind: string): boolean => {
    const catalog = catalogOf(cluster);
    if (!catalog || catalog.failedGroups.size > 0) return true;
    return catalog.resources.has(kind) || defined.has(`${kind} ${cluster}`);
  };
  const isServed = ({ clusters, kinds = [] }: Gap): boolean =>
    clusters.every((cluster) => kinds.every((kind) => mayHave(cluster, kind)));
  if (gaps.every(isServed)) return gaps;
  const narrowed = gaps.flatMap((gap) =>
    gap.clusters.map((cluster) => ({
      ...gap,
      clusters: [cluster],
      kinds: gap.kinds?.filter((kind) => mayHave(cluster, kind)),
    })),
  );
  return mergeGaps(narrowed.filter(({ kinds }) => kinds?.length !== 0));
}
