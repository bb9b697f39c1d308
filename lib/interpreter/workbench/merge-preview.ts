import type { Preview } from '@/lib/api/features/interpreters';
import { HEALTH_STATUSES } from '@/lib/api/window';
import { shardsOf, type Share } from '@/lib/kube/share';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import { asShardError, ShardError } from '@/lib/scatter/shard-error';
import { ShardResults } from '@/lib/scatter/shard-results';
import { ROWS_PER_CHANGE } from './draft-changes';

/** The merged state is the first of these that any shard is in. */
const STATES: Preview['state'][] = ['syncing', 'running', 'stopped', 'done'];

/** The progress of a draft that each shard runs over its own share. */
export async function* mergedPreview(
  share: Share,
  open: (shard: number) => AsyncIterable<Preview>,
): AsyncGenerator<Preview> {
  const runs = shardsOf(share).map((shard) => open(shard)[Symbol.asyncIterator]());
  const latest: (Preview | ShardError)[] = [];
  for (;;) {
    const steps = runs.map(async (run, shard) => {
      const next = await run.next().catch((error) => ({ done: false, value: asShardError(error) }));
      if (!next.done) latest[shard] = next.value;
      return next.done;
    });
    if ((await Promise.all(steps)).every(Boolean)) return;
    const any = latest.find((one): one is Preview => !(one instanceof ShardError));
    const results = new ShardResults(share, any!, latest);
    if (!any) results.demandAll('The draft cannot be tried');
    yield mergePreviews(results);
  }
}

function mergePreviews(results: ShardResults<Preview>): Preview {
  const { own, parts } = results;
  const changes = parts.flatMap((part) => part.changes);
  const failures = groupBy(
    parts.flatMap((part) => part.failures),
    ({ operation, line, message }) => `${operation} ${line} ${message}`,
  );
  return {
    ...own,
    state: STATES.find((state) => parts.some((part) => part.state === state))!,
    judged: sumOf(parts, ({ judged }) => judged),
    total: sumOf(parts, ({ total }) => total),
    changes: [...HEALTH_STATUSES, null].flatMap((to) => {
      const alike = changes.filter((change) => change.to === to);
      const rows = alike.flatMap((change) => change.rows).slice(0, ROWS_PER_CHANGE);
      return alike.length > 0 ? [{ to, rows, count: sumOf(alike, ({ count }) => count) }] : [];
    }),
    failures: failures
      .map((alike) => ({ ...alike[0]!, count: sumOf(alike, ({ count }) => count) }))
      .sort((left, right) => right.count - left.count),
    kinds: own.kinds.map(({ kind }) => ({
      kind,
      coverage: results.cover((part) => part.kinds.find((one) => one.kind === kind)?.coverage),
    })),
  };
}
