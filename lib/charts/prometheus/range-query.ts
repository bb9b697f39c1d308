import { listAt, textAt } from '@/lib/kube/object';
import { SourceError } from '@/lib/sources/source-error';
import type { ClusterClient, ClusterResponse } from '@/lib/sources/transport/client';

export const QUERY_TIMEOUT_SECONDS = 20;
const LARGEST_ANSWER = 2 * 1024 * 1024;
const MOST_SERIES = 50;
const LONGEST_TEXT = 300;

/** Where queries go. */
export interface Store {
  client: ClusterClient;
  /** What precedes `/api/v1/query_range`. */
  path: string;
  headers: Record<string, string>;
}

/** The times of a chart, in seconds. */
export interface Steps {
  start: number;
  step: number;
  count: number;
}

export interface RangeSeries {
  container: string;
  /** One for each step. */
  values: (number | null)[];
}

async function readAnswer({ body }: ClusterResponse): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > LARGEST_ANSWER) throw new SourceError('server', 'its answer is over 2 MiB');
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

function refusalOf(status: number, answer: unknown): SourceError {
  const said = (textAt(answer, 'error') || textAt(answer, 'message')).slice(0, LONGEST_TEXT);
  const isRedirect = status >= 300 && status < 400;
  const cause = isRedirect
    ? 'it answered with a redirect, which is not followed'
    : said || (status < 300 ? "the answer is not Prometheus's" : 'it refused the query');
  return new SourceError('server', `${cause} (HTTP ${status})`, { status });
}

function seriesOf(result: unknown, { start, step, count }: Steps): RangeSeries {
  const values = Array<number | null>(count).fill(null);
  for (const pair of listAt(result, 'values')) {
    if (!Array.isArray(pair) || typeof pair[1] !== 'string') continue;
    const place = Math.round((Number(pair[0]) - start) / step);
    const value = Number(pair[1]);
    // Zero periods give NaN, which is no measurement.
    if (place >= 0 && place < count && Number.isFinite(value)) values[place] = value;
  }
  return { container: textAt(result, 'metric', 'container').slice(0, LONGEST_TEXT), values };
}

/** Runs one query. The answer is bounded whatever the other end sends. Throws a SourceError. */
export async function queryRange(
  { client, path, headers }: Store,
  query: string,
  steps: Steps,
  signal: AbortSignal,
): Promise<RangeSeries[]> {
  const { start, step, count } = steps;
  const response = await client.request({
    path: `${path}/api/v1/query_range`,
    query: {
      query,
      start: `${start}`,
      end: `${start + (count - 1) * step}`,
      step: `${step}`,
      // A Kubernetes API server reads this too, as a duration with a unit.
      timeout: `${QUERY_TIMEOUT_SECONDS}s`,
    },
    headers,
    isForeign: true,
    silenceMs: QUERY_TIMEOUT_SECONDS * 1000,
    signal,
  });
  const answer = await readAnswer(response);
  if (response.status !== 200 || textAt(answer, 'status') !== 'success') {
    throw refusalOf(response.status, answer);
  }
  return listAt(answer, 'data', 'result')
    .slice(0, MOST_SERIES)
    .map((result) => seriesOf(result, steps))
    .filter(({ values }) => values.some((value) => value !== null));
}
