import { createParser } from 'eventsource-parser';
import assert from 'node:assert/strict';
import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import { withFleetglass, type Fleetglass } from '@/bench/fleetglass';
import { podAt } from '@/bench/generator/model';
import { groupOfNamespace, WIDE_GROUP } from '@/bench/generator/rbac';
import { percentOfCore } from '@/bench/processor';
import { mixedQuestions } from '@/bench/questions';
import { megabytes, milliseconds, seconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import { post } from '@/e2e/support/product/actions';
import type { Product } from '@/e2e/support/product/product';
import { asUser, behindProxy } from '@/e2e/support/product/team';
import type { Coverage } from '@/lib/api/coverage';
import type { FleetStatus } from '@/lib/api/features/fleet';
import type { Overview } from '@/lib/api/features/overview';
import type { RowWindow } from '@/lib/api/window';

const QUERIES = 200;
const USERS = 300;
const GROUPS_WITH_PODS = 10;
const FIRST_VIEWS = 5;

const POLL_MS = 100;
const LONGEST_WAIT_MS = 20 * 60_000;

/**
 * Measures a user's queries against the operator's, their first table, and a team with open
 * overviews.
 */
export async function measureTeam(fleet: GeneratedFleet, note: Note): Promise<void> {
  let alone = 0;
  await withFleetglass(fleet, [], async (fleetglass) => {
    await untilLive(fleetglass);
    alone = await medianQuery(fleet, fleetglass);
    note('Query as the one operator, median', milliseconds(alone));
  });

  const { args, env } = behindProxy(['--admin-group', WIDE_GROUP]);
  const measure = async (fleetglass: Product): Promise<void> => {
    const admin = asUser(fleetglass, 'admin', [WIDE_GROUP]);
    await untilLive(admin);
    for (const [who, user] of [
      ['with cluster-wide permissions', admin],
      ['with 10 namespaces a cluster', tenant(fleetglass, 'asker', 0)],
    ] as const) {
      const median = await medianQuery(fleet, user);
      const timesOperator = median / alone;
      note(`… ${who}`, `${milliseconds(median)}, × ${timesOperator.toFixed(2)}`, { timesOperator });
    }

    const times = [];
    for (let index = 0; index < FIRST_VIEWS; index++) {
      const [{ total }, time] = await timed(() => decidedView(tenant(fleetglass, 'new', index)));
      assert.equal(total, podsOf(fleet, `group-${index}`));
      times.push(time);
    }
    const firstUserView = Math.max(...times);
    note(`First view, the slowest of ${FIRST_VIEWS}`, milliseconds(firstUserView), {
      firstUserView,
    });
  };
  await withFleetglass(fleet, args, measure, env);
  await measureOpenOverviews(fleet, USERS, note);
}

/** Users with 10 namespaces in each cluster all open the overview at once, and keep it open. */
export async function measureOpenOverviews(
  fleet: GeneratedFleet,
  users: number,
  note: Note,
  flags: string[] = [],
): Promise<void> {
  const { args, env } = behindProxy(['--admin-group', WIDE_GROUP, ...flags]);
  const measure = async (fleetglass: Fleetglass): Promise<void> => {
    const admin = asUser(fleetglass, 'admin', [WIDE_GROUP]);
    const { clusters } = fleet.shape;
    const closing = new AbortController();
    setMaxListeners(0, closing.signal);
    await untilLive(admin);
    note('Memory before any user', megabytes(fleetglass.residentBytes()));

    const open = async (index: number): Promise<OpenOverview> => {
      const expected = podsOf(fleet, `group-${index % GROUPS_WITH_PODS}`);
      const page = openOverview(tenant(fleetglass, 'viewer', index), closing.signal);
      await until(() => page.isDecided && page.pods === expected);
      return page;
    };
    const [pages, openMs] = await timed(() =>
      Promise.all(Array.from({ length: users }, (_, index) => open(index))),
    );
    note('Users who open the overview at once', `${users}`);
    note('… until all of them are decided', seconds(openMs / 1000));
    const first = await countReviews(admin);
    note('… reviews for each user and cluster', (first.count / users / clusters).toFixed(1));

    for (const page of pages) page.hasWaited = false;
    const percent = await percentOfCore(fleetglass.process.pid!);
    const last = await countReviews(admin);
    const reviews = (last.count - first.count) / (last.at - first.at) / clusters;
    note('… then, reviews a second for each cluster', reviews.toFixed(1), { reviews });
    const waiting = pages.filter(({ hasWaited }) => hasWaited).length;
    note('… users who waited for a review again', `${waiting}`, { waiting });
    note('… processor, of one core', `${percent.toFixed(0)}%`);
    note('… memory', megabytes(fleetglass.residentBytes()));

    note("One more user's first overview", milliseconds((await timed(() => open(users)))[1]));
    const affected = pages.filter((_, index) => index % GROUPS_WITH_PODS === 0);
    const before = affected[0]!.pods;
    const [, revocation] = await timed(async () => {
      await fleet.call('revoke', 0, podAt(fleet.shape, 0, 0).namespace);
      await until(() => affected.every(({ isDecided, pods }) => isDecided && pods < before));
    });
    note('A revocation, to the last overview', milliseconds(revocation), { revocation });
    closing.abort();
  };
  await withFleetglass(fleet, args, measure, env);
}

function tenant(product: Product, name: string, index: number): Product {
  return asUser(product, `${name}-${index}`, [`group-${index % GROUPS_WITH_PODS}`]);
}

async function until(condition: () => boolean): Promise<void> {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  while (!condition()) {
    assert.ok(Date.now() < deadline, 'An overview never became right.');
    await setTimeout(POLL_MS);
  }
}

async function untilLive(product: Product): Promise<void> {
  const isLive = ({ items }: FleetStatus): boolean => items.every(({ state }) => state === 'live');
  while (!isLive(await product.get('/api/clusters'))) await setTimeout(500);
}

const isUndecided = ({ clusters }: Coverage): boolean =>
  clusters.some(({ state }) => state !== 'live' && state !== 'partial' && state !== 'absent');

async function decidedView(user: Product): Promise<RowWindow> {
  for (;;) {
    const window = await user.get<RowWindow>('/api/rows', { kind: 'pods', wait: 60 });
    if (!isUndecided(window.coverage)) return window;
  }
}

async function medianQuery(fleet: GeneratedFleet, user: Product): Promise<number> {
  await decidedView(user);
  const times = [];
  for (const { parameters } of mixedQuestions(fleet, QUERIES)) {
    times.push((await timed(() => user.get('/api/rows', { kind: 'pods', ...parameters })))[1]);
  }
  return percentile(times, 0.5);
}

/** Every cluster has the same namespaces, with as many pods in each. */
function podsOf({ shape }: GeneratedFleet, group: string): number {
  const pods = Array.from({ length: shape.podsPerCluster }, (_, index) => podAt(shape, index, 0));
  const own = pods.filter(({ namespace }) => groupOfNamespace(namespace) === group);
  return own.length * shape.clusters;
}

/** `at` is in seconds. */
async function countReviews(admin: Product): Promise<{ count: number; at: number }> {
  const text = await (await admin.fetch('/metrics')).text();
  const counts = [...text.matchAll(/^fleetglass_access_reviews_total.* (\d+)$/gm)];
  const count = counts.reduce((sum, [, one]) => sum + Number(one), 0);
  return { count, at: performance.now() / 1000 };
}

/** What an overview's stream last said. */
interface OpenOverview {
  pods: number;
  isDecided: boolean;
  hasWaited: boolean;
}

function openOverview(user: Product, signal: AbortSignal): OpenOverview {
  const page = { pods: 0, isDecided: false, hasWaited: false };
  const parser = createParser({
    onEvent({ event, data }) {
      assert.equal(event, 'snapshot');
      const { clusters, coverage } = (JSON.parse(data) as { data: Overview }).data;
      page.pods = clusters.reduce((sum, { pods }) => sum + pods, 0);
      page.isDecided = !isUndecided(coverage);
      page.hasWaited ||= !page.isDecided;
    },
  });
  // Behind a proxy the server ends each stream after five minutes, and a page then opens another.
  const follow = async (): Promise<void> => {
    while (!signal.aborted) {
      const { body } = await post(user, '/api/stream', { subscriptions: [{ topic: 'overview' }] });
      const sink = new WritableStream({ write: (text: string) => parser.feed(text) });
      await body!.pipeThrough(new TextDecoderStream()).pipeTo(sink, { signal });
    }
  };
  follow().catch((error: unknown) => assert.ok(signal.aborted, error as Error));
  return page;
}
