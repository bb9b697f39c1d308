import { isSyncing } from '@/lib/api/coverage';
import type { Preview } from '@/lib/api/features/interpreters';
import type { Rule } from '@/lib/api/features/rule';
import { reachOf } from '@/lib/interpreter/rules/reach';
import type { LiveReader } from '@/lib/query/reader';
import { DraftRun, type PreviewContext } from './draft-run';

/** A wildcard may match hundreds of kinds, and each is a list and a watch in every cluster. */
const MOST_KINDS_STARTED = 20;

/** After this it goes ahead with what has arrived, and coverage says what has not. */
const SYNC_TIMEOUT_MS = 30_000;

const REPORT_MS = 200;

/** Runs a draft over the whole fleet, and reports as it goes. It changes no row. */
export async function* previewRule(draft: Rule, context: PreviewContext): AsyncGenerator<Preview> {
  const { readers, rules, permissions, signal } = context;
  // What the saved rule of this name reaches may change too, since the draft replaces it.
  const saved = rules.rules.filter(({ name }) => name === draft.name);
  const infos = [
    ...new Set([draft, ...saved].flatMap((rule) => reachOf(readers, rule).map(({ info }) => info))),
  ];
  const cached = new Set(readers.cachedKinds().map(({ id }) => id));
  const untried = infos.filter(({ id }) => !cached.has(id)).slice(MOST_KINDS_STARTED);
  const tried = infos.filter((info) => !untried.includes(info));
  // A rule applies to a hub's templates too, which count only where the hub is named.
  const everywhere = { cluster: readers.clusters.names(), namespace: [] };
  const open = (): LiveReader[] =>
    tried.map((info) => readers.startAndOpen(info, everywhere, permissions));
  await permissions.whenDecided(open);

  const run = new DraftRun(draft, rules.with(draft), context);
  const targets = reachOf(readers, draft).map(({ target }) => target);
  const report = (state: Preview['state']): Preview => ({
    state,
    judged: run.evaluated,
    total: run.total,
    ...run.tally.summary,
    shadowed: run.rules.shadowsOf(draft, targets),
    kinds: open().map((reader) => ({ kind: reader.kind.id, coverage: reader.coverage() })),
    untriedKinds: untried.map(({ id }) => id),
  });

  const isSettling = ({ coverage }: Preview['kinds'][number]): boolean =>
    coverage.rules?.total !== undefined || isSyncing(coverage);
  for (
    const start = readers.clock.now();
    readers.clock.now() - start < SYNC_TIMEOUT_MS && !signal.aborted;
  ) {
    const waiting = report('syncing');
    if (!waiting.kinds.some(isSettling)) break;
    yield waiting;
    await readers.clock.sleep(REPORT_MS, signal);
  }

  // Coverage is that of the start: a cluster that arrives later has not been tried.
  const { kinds: coverage } = report('running');
  const steps = run.over(open());
  for (let reportedAt = 0; !(await steps.next()).done;) {
    if (readers.clock.now() - reportedAt < REPORT_MS) continue;
    reportedAt = readers.clock.now();
    yield { ...report('running'), kinds: coverage };
  }
  const last = report(run.isStopped ? 'stopped' : 'done');
  // Objects come and go meanwhile.
  yield { ...last, kinds: coverage, total: run.isStopped ? last.total : last.judged };
}
