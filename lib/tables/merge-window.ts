import type { Row, RowWindow } from '@/lib/api/window';
import { sumOf } from '@/lib/scatter/aggregate';
import { coverPage } from '@/lib/scatter/paging';
import type { MergedPage, Run } from '@/lib/scatter/runs';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { FacetCounts } from './facets';

/** One shard's part of a window. */
export interface WindowPart extends Pick<RowWindow, 'kind' | 'columns' | 'facets' | 'coverage'> {
  run: Run<Row>;
}

export function mergeWindow(
  results: ShardResults<WindowPart>,
  page: MergedPage<Row>,
  offset: number,
): RowWindow {
  const { own, parts } = results;
  // A shard that has no object of a kind with a rule may lack the rule's columns.
  const { columns } = parts.reduce(
    (widest, part) => (part.columns.length > widest.columns.length ? part : widest),
    own,
  );
  const coverage = results.cover((part) => part.coverage);
  return {
    kind: own.kind,
    total: sumOf(parts, ({ run }) => run.total),
    offset,
    columns,
    rows: page.items,
    facets: parts.length === 1 ? parts[0]!.facets : FacetCounts.sum(parts.map((one) => one.facets)),
    coverage: coverPage(coverage, page),
  };
}
