import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import Libsql from 'libsql';
import { withFleet } from '@/bench/fleet';
import { withFleetglass, type Fleetglass } from '@/bench/fleetglass';
import { appName, clusterName, noise, suffix } from '@/bench/generator/model';
import { groupOfNamespace, WIDE_GROUP } from '@/bench/generator/rbac';
import { megabytes, milliseconds, seconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import { asUser, behindProxy } from '@/e2e/support/product/team';
import type { ChangeList, ChangeType } from '@/lib/api/features/changes';
import { compressed } from '@/lib/history/archive/entries';

const ENTRIES = 1_000_000;
const WORKLOADS = 32_000;
const SHAPE = { clusters: 40, podsPerCluster: 100, tenants: 100 };
const SPAN_MS = 23 * 3_600_000;
const REPEATS = 5;
const GROUP = 'group-0';

const MIX: [kind: string, title: string, type: ChangeType, manager: string | null][] = [
  ['pods', 'Pod', 'health', 'kubelet'],
  ['pods', 'Pod', 'health', 'kubelet'],
  ['pods', 'Pod', 'warning', 'kubelet'],
  ['pods', 'Pod', 'created', 'kube-controller-manager'],
  ['pods', 'Pod', 'deleted', null],
  ['replicasets.apps', 'ReplicaSet', 'updated', 'kube-controller-manager'],
  ['deployments.apps', 'Deployment', 'health', 'kube-controller-manager'],
  ['deployments.apps', 'Deployment', 'updated', 'helm'],
];

/** Nearly every entry about a pod has a name of its own. */
function entryAt(index: number) {
  const [kind, title, type, manager] = MIX[noise(index, 1) % MIX.length]!;
  const owner = noise(index, 2) % WORKLOADS;
  const app = appName(owner);
  const replicaSet = `${app}-${suffix(10, owner, 3)}`;
  const name =
    { Deployment: app, ReplicaSet: replicaSet }[title] ?? `${replicaSet}-${suffix(5, index, 4)}`;
  return {
    kind,
    type,
    manager,
    name,
    app,
    title: `${title}/${name}`,
    workload: name === app ? null : `Deployment/${app}`,
    cluster: clusterName(owner % SHAPE.clusters),
    namespace: `team-${100 + (noise(owner, 5) % SHAPE.tenants)}`,
  };
}

type Entry = ReturnType<typeof entryAt>;
type Question = [
  title: string,
  query: Record<string, string | number>,
  passes: (entry: Entry) => boolean,
];

const RARE = entryAt(ENTRIES / 2);

const withText = (title: string, text: string): Question => [
  title,
  { text },
  ({ title: own, kind, manager }) =>
    text.split(' ').every((word) => `${own} ${kind} ${manager ?? ''}`.toLowerCase().includes(word)),
];

const QUESTIONS: Question[] = [
  ['all', {}, () => true],
  ['as the page asks', { owned: 'false' }, (one) => !one.workload || one.type === 'warning'],
  ['a deep page', { offset: ENTRIES / 20 }, () => true],
  [
    'a kind and a type',
    { kind: 'pods', type: 'health' },
    (one) => one.kind === 'pods' && one.type === 'health',
  ],
  [
    'a namespace of a cluster',
    { cluster: clusterName(1), namespace: 'team-101' },
    (one) => one.cluster === clusterName(1) && one.namespace === 'team-101',
  ],
  ['a name', { name: RARE.name }, (one) => one.name === RARE.name],
  ['a workload', { workload: `Deployment/${RARE.app}` }, (one) => one.app === RARE.app],
  withText('a rare word', RARE.name.slice(-8)),
  withText('a common word', 'pod'),
  withText('three short words', 'e - a'),
];

/** Every format so far has these two tables, so this fills the file of any release. */
function fill(file: string): void {
  const database = new Libsql(file);
  const entries = database.prepare(`INSERT INTO entries VALUES (${Array(18).fill('?')})`);
  const details = database.prepare('INSERT INTO details VALUES (?, ?, 0, ?)');
  const fields = JSON.stringify([
    { path: 'health.status', before: 'Healthy', after: 'Degraded' },
    { path: 'health.message', before: '', after: 'CrashLoopBackOff' },
  ]);
  const object = compressed('{"kind":"Pod"}');
  const start = Date.now() - SPAN_MS;
  database.exec('PRAGMA cache_size = -500000; BEGIN');
  for (let index = 0; index < ENTRIES; index++) {
    const { type, cluster, kind, namespace, name, title, workload, manager } = entryAt(index);
    const at = start + Math.floor((index / ENTRIES) * SPAN_MS);
    const guard = [type === 'warning' ? 'events' : kind, namespace];
    const subject = [cluster, kind, namespace, name, suffix(36, index, 6), title, workload];
    entries.run([index + 1, at, at, 1, type, ...subject, manager, 0, ...guard, 1, 500]);
    details.run([index + 1, fields, type === 'deleted' ? object : null]);
  }
  database.exec('INSERT OR IGNORE INTO guard_kinds SELECT DISTINCT guard_kind FROM entries');
  database.exec('COMMIT; PRAGMA wal_checkpoint(TRUNCATE)');
  database.close();
}

async function medianOf(request: (run: number) => Promise<unknown>): Promise<number> {
  const times = [];
  for (let run = 0; run < REPEATS; run++) times.push((await timed(() => request(run)))[1]);
  return percentile(times, 0.5);
}

/** Resolves once the caller's access reviews are in, and returns how long the first answer took. */
async function untilDecided(user: Fleetglass): Promise<number> {
  const ask = () => user.get<ChangeList>('/api/changes', { limit: 0 });
  const [, first] = await timed(ask);
  while ((await ask()).coverage.clusters.some(({ state }) => state === 'syncing'))
    await setTimeout(500);
  return first;
}

/** Times `/api/changes` over a million entries, for an administrator and for one team's user. */
export async function measureHistory(note: Note): Promise<void> {
  const dataDir = mkdtempSync(join(tmpdir(), 'fleetglass-bench-history-'));
  const { args, env } = behindProxy(['--admin-group', WIDE_GROUP, '--data-dir', dataDir]);
  const totals = QUESTIONS.map(() => ({ admin: 0, tenant: 0 }));
  for (let index = 0; index < ENTRIES; index++) {
    const entry = entryAt(index);
    QUESTIONS.forEach(([, , passes], at) => {
      if (!passes(entry)) return;
      totals[at]!.admin++;
      if (groupOfNamespace(entry.namespace) === GROUP) totals[at]!.tenant++;
    });
  }

  let emptyBytes = 0;
  const createFile = async (fleetglass: Fleetglass): Promise<void> => {
    await untilDecided(asUser(fleetglass, 'admin', [WIDE_GROUP]));
    emptyBytes = fleetglass.residentBytes();
  };
  const measure = async (fleetglass: Fleetglass): Promise<void> => {
    const admin = asUser(fleetglass, 'admin', [WIDE_GROUP]);
    const users = { admin, tenant: asUser(fleetglass, 'tenant', [GROUP]) };
    note('Changes: the first answer after a start', seconds((await untilDecided(admin)) / 1000));
    note('… memory that the entries add', megabytes(fleetglass.residentBytes() - emptyBytes));
    for (const who of ['admin', 'tenant'] as const) {
      for (const [at, [title, query]] of QUESTIONS.entries()) {
        await untilDecided(users[who]);
        // Each request differs, so that none is answered with another's result.
        const ask = (run: number) =>
          users[who].get<ChangeList>('/api/changes', { ...query, limit: 100 + run });
        const time = await medianOf(ask);
        assert.equal((await ask(0)).total, totals[at]![who], title);
        const row = `Changes${who === 'tenant' ? ' with 10 namespaces a cluster' : ''}: ${title}`;
        note(
          row,
          milliseconds(time),
          'text' in query ? { changesByText: time } : { changes: time },
        );
      }
    }
    const { id } = (await admin.get<ChangeList>('/api/changes', { type: 'deleted' })).items[0]!;
    const changes = await medianOf(() => admin.get('/api/changes/object', { id }));
    note('A deleted object', milliseconds(changes), { changes });
  };
  await withFleet(SHAPE, async (fleet) => {
    await withFleetglass(fleet, args, createFile, env);
    fill(join(dataDir, 'history.db'));
    await withFleetglass(fleet, args, measure, env);
  }).finally(() => rmSync(dataDir, { recursive: true }));
}
