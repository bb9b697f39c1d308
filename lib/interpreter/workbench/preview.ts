import type { KindInfo } from '@/lib/api/fleet';
import type { Preview } from '@/lib/api/interpreters';
import type { Rule } from '@/lib/api/rule';
import { systemClock } from '@/lib/async/clock';
import type { CachedKind } from '@/lib/cache/cached-kind';
import { reachOf } from '@/lib/interpreter/rules/reach';
import { DraftRun, type PreviewContext } from './draft-run';

/** A wildcard may match hundreds of kinds, and each is a list and a watch in every cluster. */
const MOST_KINDS_STARTED = 20;

/** After this it goes ahead with what has arrived, and coverage says what has not. */
const SYNC_TIMEOUT_MS = 30_000;

const REPORT_MS = 200;

/** Runs a draft over the whole fleet, and reports as it goes. It changes no row. */
export async function* previewRule(draft: Rule, context: PreviewContext): AsyncGenerator<Preview> {
  const { fleet, rules, permissions, signal } = context;
  // What the saved rule of this name reaches may change too, since the draft replaces it.
  const saved = rules.rules.filter(({ name }) => name === draft.name);
  const infos = [
    ...new Set([draft, ...saved].flatMap((rule) => reachOf(fleet, rule).map(({ info }) => info))),
  ];
  const untried = infos.filter(({ id }) => !fleet.caches.has(id)).slice(MOST_KINDS_STARTED);
  const clusters = fleet.clusters.names();
  const want = (info: KindInfo): CachedKind => {
    const scope = permissions.of(info.id);
    return fleet.caches.want(
      info,
      clusters.filter((name) => scope.namespacesIn(name)),
    );
  };
  const kinds = await permissions.whenDecided(() =>
    infos.filter((info) => !untried.includes(info)).map(want),
  );

  const run = new DraftRun(draft, rules.with(draft), context);
  const targets = reachOf(fleet, draft).map(({ target }) => target);
  const report = (state: Preview['state']): Preview => ({
    state,
    judged: run.judged,
    total: run.total,
    ...run.tally.summary,
    shadowed: run.rules.shadowsOf(draft, targets),
    kinds: kinds.map((kind) => ({
      kind: kind.info.id,
      coverage: permissions.of(kind.info.id).qualify(kind.rowCoverage(clusters)),
    })),
    untriedKinds: untried.map(({ id }) => id),
  });

  const isSettling = ({ coverage }: Preview['kinds'][number]): boolean =>
    coverage.rules?.total !== undefined ||
    coverage.clusters.some(({ state }) => state === 'syncing');
  for (const start = Date.now(); Date.now() - start < SYNC_TIMEOUT_MS && !signal.aborted;) {
    const waiting = report('syncing');
    if (!waiting.kinds.some(isSettling)) break;
    yield waiting;
    await systemClock.sleep(REPORT_MS, signal);
  }

  // Coverage is that of the start: a cluster that arrives later has not been tried.
  const { kinds: coverage } = report('running');
  const steps = run.over(kinds);
  for (let reportedAt = 0; !(await steps.next()).done;) {
    if (Date.now() - reportedAt < REPORT_MS) continue;
    reportedAt = Date.now();
    yield { ...report('running'), kinds: coverage };
  }
  const last = report(run.isStopped ? 'stopped' : 'done');
  // Objects come and go meanwhile.
  yield { ...last, kinds: coverage, total: run.isStopped ? last.total : last.judged };
}
