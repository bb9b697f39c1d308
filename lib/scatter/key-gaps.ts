import type { Coverage, KeyCoverage } from '@/lib/api/coverage';
import { compareText } from '@/lib/kube/text';
import { groupBy, sumOf } from './aggregate';

/**
 * The gaps of several parts of one answer, one for each cause. No object has a path only if every
 * part says so, and `isWhole` says that no part is missing.
 */
export function mergeGaps(parts: Coverage[], isWhole = true): KeyCoverage[] {
  const gaps = parts.flatMap(({ keys }) => keys ?? []);
  const causeOf = ({ key, reason, message }: KeyCoverage): string =>
    JSON.stringify([key, reason, message]);
  return groupBy(gaps, causeOf).flatMap((same) => {
    const first = same[0]!;
    if (first.reason === 'FieldNotFound')
      return isWhole && same.length === parts.length ? first : [];
    const clusters = [...new Set(same.flatMap((gap) => gap.clusters))].sort(compareText);
    if (first.total === undefined) return { ...first, clusters };
    const done = sumOf(same, (gap) => gap.done);
    return { ...first, clusters, done, total: sumOf(same, (gap) => gap.total) };
  });
}
