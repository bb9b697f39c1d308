import assert from 'node:assert/strict';
import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import { withFleetglass } from '@/bench/fleetglass';
import { podAt } from '@/bench/generator/model';
import { groupOfNamespace, WIDE_GROUP } from '@/bench/generator/rbac';
import { mixedQuestions } from '@/bench/questions';
import { milliseconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import { post } from '@/e2e/support/product/actions';
import { collectEvents } from '@/e2e/support/product/events';
import type { Product } from '@/e2e/support/product/product';
import { asUser, behindProxy } from '@/e2e/support/product/team';
import type { Coverage } from '@/lib/api/coverage';
import type { FleetStatus } from '@/lib/api/features/fleet';
import type { RowWindow } from '@/lib/api/window';

const QUERIES = 200;
const USERS = 30;
const GROUPS_WITH_PODS = 10;
const FIRST_VIEWS = 5;

/** The first reviews have been renewed by then, and the count spans two more rounds. */
const WARM_UP_MS = 20_000;
const COUNTED_MS = 35_000;

/**
 * Measures a user's queries against the operator's, their first view, and the access reviews that
 * open pages cause.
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
    const tenant = (name: string, index: number): Product =>
      asUser(fleetglass, `${name}-${index}`, [`group-${index % GROUPS_WITH_PODS}`]);
    await untilLive(admin);
    for (const [who, user] of [
      ['with cluster-wide permissions', admin],
      ['with 10 namespaces a cluster', tenant('asker', 0)],
    ] as const) {
      const median = await medianQuery(fleet, user);
      const timesOperator = median / alone;
      note(`… ${who}`, `${milliseconds(median)}, × ${timesOperator.toFixed(2)}`, { timesOperator });
    }

    const times = [];
    for (let index = 0; index < FIRST_VIEWS; index++) {
      const [{ total }, time] = await timed(() => decidedView(tenant('new', index)));
      assert.equal(total, podsOf(fleet, `group-${index}`));
      times.push(time);
    }
    const firstUserView = Math.max(...times);
    note(`First view, the slowest of ${FIRST_VIEWS}`, milliseconds(firstUserView), {
      firstUserView,
    });

    const users = Array.from({ length: USERS }, (_, index) => index);
    const wide = users.map((index) => asUser(fleetglass, `wide-${index}`, [WIDE_GROUP]));
    const narrow = users.map((index) => tenant('viewer', index));
    const pods = { topic: 'rows', request: { kind: 'pods' } };
    const overview = { topic: 'overview' };
    for (const [row, viewers, page] of [
      ['cluster-wide permissions, a table', wide, pods],
      ['cluster-wide permissions, the overview', wide, overview],
      ['10 namespaces a cluster, a table', narrow, pods],
      ['10 namespaces a cluster, the overview', narrow, overview],
    ] as const) {
      const { perSecond, undecided } = await reviewCost(admin, viewers, page);
      const each = (perSecond / fleet.shape.clusters).toFixed(1);
      note(`Reviews a second for each cluster: ${row}`, `${each}, ${undecided} users waiting`);
    }
  };
  await withFleetglass(fleet, args, measure, env);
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

function podsOf({ shape, pods }: GeneratedFleet, group: string): number {
  const all = Array.from({ length: pods }, (_, index) => podAt(shape, index, 0).namespace);
  return all.filter((namespace) => groupOfNamespace(namespace) === group).length;
}

/** `undecided` is how many of the viewers' last snapshots still waited for a review. */
async function reviewCost(admin: Product, viewers: Product[], subscription: object) {
  const count = async (): Promise<[number, number]> => {
    const text = await (await admin.fetch('/metrics')).text();
    const counts = [...text.matchAll(/^fleetglass_access_reviews_total.* (\d+)$/gm)];
    return [counts.reduce((sum, [, one]) => sum + Number(one), 0), performance.now() / 1000];
  };
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const streams = await Promise.all(
    viewers.map(async (viewer) => {
      const response = await post(viewer, '/api/stream', { subscriptions: [subscription] });
      return collectEvents(response.body!.pipeThrough(new TransformStream(), closing));
    }),
  );
  await setTimeout(WARM_UP_MS);
  const [before, start] = await count();
  await setTimeout(COUNTED_MS);
  const [after, end] = await count();
  closing.abort();
  const waiting = streams.filter(({ events }) => {
    const texts = events.map(({ data }) => JSON.stringify(data));
    return texts.findLast((text) => text.includes('"coverage"'))?.includes('"syncing"') ?? true;
  });
  return { perSecond: (after - before) / (end - start), undecided: waiting.length };
}
