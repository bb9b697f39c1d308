import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { getJson, urlOf } from '@/components/data/http';
import type { Charts } from '@/lib/api/features/charts';
import type { ObjectRequest } from '@/lib/api/parameters';
import { CHART_RANGE_NAMES, DEFAULT_CHART_RANGE, type ChartRange } from '@/lib/api/values/charts';

const REFRESH_MS = 30_000;
const RANGE = parseAsStringLiteral(CHART_RANGE_NAMES).withDefault(DEFAULT_CHART_RANGE);

/** The charts' range, kept in the URL. */
export function useChartRange(): [ChartRange, (range: ChartRange) => void] {
  const [range, setRange] = useQueryState('range', RANGE);
  return [range, (next) => void setRange(next)];
}

/** Asks again while the page is visible, and keeps the last range's charts until the next have come. */
export function useCharts(target: ObjectRequest, range: ChartRange): UseQueryResult<Charts> {
  const url = urlOf('/api/charts', { ...target, range });
  return useQuery({
    queryKey: ['charts', url],
    queryFn: ({ signal }) => getJson<Charts>(url, signal),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  });
}
