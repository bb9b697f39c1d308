import type { Caller } from '@/lib/access/caller';
import type { Preview } from '@/lib/api/interpreters';
import { HEALTH_STATUSES } from '@/lib/api/window';
import type { Interpreters } from '@/lib/interpreter/interpreters';
import { ROWS_PER_CHANGE } from '@/lib/interpreter/workbench/tally';
import { shardsOf } from '@/lib/kube/share';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import type { ScatterGather } from '@/lib/scatter/scatter-gather';
import { asShardError, ShardError } from '@/lib/scatter/shard-error';
import { ShardResults } from '@/lib/scatter/shard-results';

export type PreviewRule = (
  draft: unknown,
  caller: Caller,
  signal: AbortSignal,
) => AsyncGenerator<Preview>;

/** The state of the whole is the first of these that any shard is in. */
const STATES: Preview['state'][] = ['syncing', 'running', 'stopped', 'done'];

/** Each shard runs the draft over its share. One that could not be saved throws at once. */
export function rulePreviewer(interpreters: Interpreters, shards: ScatterGather): PreviewRule {
  const flows = shards.flow('rule-preview', (draft: unknown, { permissions }, signal) =>
    interpreters.preview(draft, permissions, signal),
  );

  async function* merged(...call: Parameters<PreviewRule>): AsyncGenerator<Preview> {
    const { share } = shards;
    const runs = shardsOf(share).map((shard) => flows(shard)(...call)[Symbol.asyncIterator]());
    const latest: (Preview | ShardError)[] = [];
    for (;;) {
      const steps = runs.map(async (run, shard) => {
        const next = await run
          .next()
          .catch((error) => ({ done: false, value: asShardError(error) }));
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

  return (draft, caller, signal) => {
    const own = interpreters.preview(draft, caller.permissions, signal);
    return shards.hasPeers ? merged(draft, caller, signal) : own;
  };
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
