import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { filesHolding } from '@/e2e/support/files';
import { openDatabase } from '@/lib/database/database';
import { atomically } from '@/lib/database/transaction';
import { Archive } from './archive';
import { EntryWriter } from './entries';
import { HISTORY_FILE } from './schema';
import { Statements } from './statements';

const START = Date.UTC(2026, 0, 1);
const MINUTE = 60_000;
const HOUR = 3_600_000;
const iso = (time) => new Date(time).toISOString();

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'fleetglass-archive-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function open({ folder = newFolder(), maxBytes = 1e9 } = {}) {
  const database = openDatabase(folder, HISTORY_FILE);
  onTestFinished(() => void database.close());
  const archive = new Archive(database, { folder, maxBytes, maxAgeMs: 24 * HOUR });
  const write = (at, entries, transitions = [], shards = 1) =>
    archive.write(entries, { at, shards, transitions, losses: [] });
  const find = (now, question = {}) =>
    archive.find({
      defaultKinds: [],
      kind: '',
      clusters: ['east'],
      isNarrowed: false,
      namespaces: [],
      name: '',
      workload: '',
      words: [],
      types: [],
      owned: true,
      since: START,
      until: undefined,
      now,
      offset: 0,
      limit: 1000,
      grants: 'all',
      ...question,
    });
  return { folder, database, archive, write, find };
}

function entry(name, at, rest = {}) {
  return {
    at,
    name,
    cluster: 'east',
    kind: 'pods',
    namespace: 'shop',
    uid: name,
    late: false,
    type: 'updated',
    title: `Pod/${name}`,
    workload: null,
    manager: null,
    moreFields: 0,
    guard: ['pods', rest.namespace ?? 'shop'],
    fields: [{ path: 'spec.note', before: null, after: 'x'.repeat(500) }],
    ...rest,
  };
}

const many = (count, prefix, at, rest) =>
  Array.from({ length: count }, (_, index) => entry(`${prefix}-${index}`, at, rest));
const transition = (at, isWatched) => ({ watch: ['east', ''], at, isWatched });

test('repeats fold into one entry for ten minutes, from the first value to the last', () => {
  const { write, find } = open();
  for (const minute of [0, 1, 2, 11]) {
    const fields = [{ path: 'n', before: minute, after: minute + 1 }];
    const at = START + minute * MINUTE;
    write(at, [entry('cart', at, { fields, repeatKey: 'same' })]);
  }
  expect(find(START + HOUR).items).toMatchObject([
    { count: 1 },
    { count: 3, firstAt: iso(START), fields: [{ before: 0, after: 3 }] },
  ]);
  const inside = { since: START + 10_000, until: START + 20_000 };
  expect(find(START + HOUR, inside)).toMatchObject({ total: 1, items: [{ count: 3 }] });
});

test('entries go when they are older than the limit', () => {
  const { write, database } = open();
  write(START, [entry('old', START)]);
  write(START + 2 * HOUR, [entry('kept', START + 2 * HOUR)]);
  write(START + 25 * HOUR, []);
  expect(database.prepare('SELECT name FROM entries').all()).toEqual([{ name: 'kept' }]);
  expect(database.prepare('SELECT id FROM details').all()).toHaveLength(1);
});

test('at the size limit a noisy cluster loses its own entries, and its spec changes last', () => {
  const { write, find, database } = open({ maxBytes: 1_000_000 });
  write(START, [...many(20, 'quiet', START, { cluster: 'west', type: 'health' })]);
  write(START, many(20, 'spec', START));
  write(START, many(20, 'node', START, { kind: 'nodes', type: 'health' }));
  for (let round = 1; round <= 20; round++) {
    write(START + round, many(200, `noise-${round}`, START + round, { type: 'health' }));
  }
  const total = (words) => find(START + HOUR, { words }).total;
  expect([total(['quiet']), total(['spec-']), total(['node-'])]).toEqual([20, 20, 20]);
  expect([total(['noise-1-']), total(['noise-20-'])]).toEqual([0, 200]);
  const { page_count: pages } = database.prepare('PRAGMA page_count').get();
  expect(pages * 4096).toBeLessThan(1_400_000);
  expect(find(START + HOUR).gaps.map(({ cause }) => cause)).toContain(
    'some entries were dropped to keep history within its size',
  );
});

test('the time between two watches is a gap, also where a crash ended the first', () => {
  const first = open();
  first.write(START, [], [transition(START, true)]);
  first.write(START + MINUTE, [], [transition(START + MINUTE, false)]);
  first.write(START + 3 * MINUTE, [], [transition(START + 3 * MINUTE, true)]);
  first.write(START + 5 * MINUTE, []);
  const second = open({ folder: first.folder });
  second.write(START + HOUR, [], [transition(START + HOUR, true)]);
  expect(second.find(START + 2 * HOUR).gaps.map(({ from, to }) => [from, to])).toEqual([
    [iso(START + 5 * MINUTE), iso(START + HOUR)],
    [iso(START + MINUTE), iso(START + 3 * MINUTE)],
  ]);
});

test('a start with fewer shards makes a gap of all that the others recorded', () => {
  const first = open();
  first.write(START, [], [transition(START, true)], 3);
  const second = open({ folder: first.folder });
  second.write(START + MINUTE, [], [transition(START, true)], 2);
  expect(second.find(START + HOUR).gaps).toMatchObject([
    { from: iso(START), to: iso(START + MINUTE), cause: expect.stringContaining('shard') },
  ]);
});

test('time in which only some kinds were watched is a gap that names the others', () => {
  const { write, find } = open();
  const watch = (kind, minute, isWatched) => {
    const at = START + minute * MINUTE;
    write(at, [], [{ watch: ['east', kind], at, isWatched }]);
  };
  for (const kind of ['', 'pods', 'nodes', 'jobs.batch', 'configmaps']) watch(kind, 0, true);
  for (const kind of ['nodes', 'jobs.batch']) watch(kind, 10, false);
  for (const kind of ['nodes', 'jobs.batch']) watch(kind, 20, true);
  watch('configmaps', 30, false);
  const { gaps } = find(START + HOUR, { defaultKinds: ['pods', 'nodes', 'jobs.batch', 'events'] });
  expect(gaps.map(({ kinds, from, to }) => [kinds, from, to])).toEqual([
    [['events'], iso(START), null],
    [['configmaps'], iso(START + 30 * MINUTE), null],
    [['jobs.batch', 'nodes'], iso(START + 10 * MINUTE), iso(START + 20 * MINUTE)],
  ]);
});

test('a filter leaves out the gaps of kinds that it would not show', () => {
  const { write, find } = open();
  const kinds = ['apps.example.com', 'configmaps', 'events', 'nodes', 'pods', 'services'];
  const transitions = (at, isWatched) =>
    kinds.map((one) => ({ watch: ['east', one], at, isWatched }));
  const owned = entry('cart', START, { kind: 'services', workload: 'Deployment/cart' });
  write(START, [owned], [transition(START, true), ...transitions(START, true)]);
  write(START + MINUTE, [], transitions(START + MINUTE, false));
  const named = (question) => find(START + HOUR, question).gaps.flatMap((gap) => gap.kinds);
  expect(named({ workload: 'Deployment/cart' })).toEqual(['events', 'pods', 'services']);
  expect(named({ workload: 'App/cart' })).toEqual(kinds);
  expect(named({ types: ['warning'] })).toEqual(['events']);
  expect(named({ types: ['updated'] })).not.toContain('events');
  expect(named({ namespaces: ['shop'] })).not.toContain('nodes');
});

test('a file of format 1 loses its passwords, to the last byte, and nothing else', () => {
  const folder = newFolder();
  const released = { ...HISTORY_FILE, migrations: HISTORY_FILE.migrations.slice(0, 1) };
  const database = openDatabase(folder, released);
  const container = 'spec.template.spec.containers[name=app]';
  const fieldsWith = (one, other) => [
    { path: `${container}.image`, before: 'auth-service:2.3.0', after: 'auth-service:2.4.0' },
    { path: `${container}.env[name=DSN].value`, before: `a:${one}@tcp(db:3306)/b`, after: null },
    { path: `${container}.args[3]`, before: one, after: other },
    { path: `${container}.args[5]`, before: 'info', after: '8080' },
    { path: 'spec.replicas', before: 1, after: {} },
  ];
  const conf = (password) => ({ data: { 'redis.conf': `port 6379\nrequirepass ${password}\n` } });
  const manifest = 'spec.workload.manifests[0].data';
  const workWith = (value) => [{ path: `${manifest}.a`, before: value, after: 'true' }];
  const argument = (before, after) => [{ path: `${container}.args[1]`, before, after }];
  const writer = new EntryWriter(
    new Statements(database),
    () => undefined,
    () => undefined,
  );
  const entries = [
    entry('cart', START, { kind: 'deployments.apps', fields: fieldsWith('Hunter21', 'Hunter22') }),
    entry('work', START, { kind: 'works.work.karmada.io', fields: workWith(btoa('Hunter23')) }),
    entry('redis', START, { kind: 'configmaps', object: JSON.stringify(conf('Hunter24')) }),
    entry('expired', START, { fields: [{ path: 'a', before: 'Hunter25'.repeat(999), after: '' }] }),
    entry('model', START, { fields: argument('Llama3Instruct', 'Mistral7Instruct') }),
    entry('redis-0', START, { fields: argument('Hunter2Horse', null) }),
    entry('shown', START, { fields: argument('x7b2q9', 'Hunter26') }),
    entry('shown-1', START, { object: JSON.stringify({ spec: { args: ['--build', 'x7b2q9'] } }) }),
    ...many(1500, 'plain', START),
  ];
  atomically(database, () => writer.write(entries, START));
  database.exec(`INSERT INTO watches VALUES ('east', '', ${START}, NULL)`);
  database.exec(`INSERT INTO pulse VALUES (1, ${START})`);
  database.exec("DELETE FROM entries WHERE name = 'expired'");
  const stored = database.prepare('SELECT id, at, count, name FROM entries').all();
  database.close();
  expect(filesHolding(folder, 'Hunter25')).not.toEqual([]);

  const migrated = open({ folder });
  const fieldsOf = (name) => migrated.find(START + HOUR, { name }).items[0].fields;
  expect(fieldsOf('cart')).toEqual(fieldsWith('(hidden)', '(hidden)'));
  expect(fieldsOf('work')).toEqual(workWith('(hidden)'));
  expect(fieldsOf('model')).toEqual(argument('Llama3Instruct', 'Mistral7Instruct'));
  expect(fieldsOf('redis-0')).toEqual(argument('(hidden)', null));
  expect(fieldsOf('shown')).toEqual(argument('x7b2q9', '(hidden)'));
  expect(fieldsOf('plain-1499')).toEqual(entries.at(-1).fields);
  expect(JSON.parse(migrated.archive.objectOf(3, 'all')).object).toEqual(conf('(hidden)'));
  expect(migrated.database.prepare('SELECT id, at, count, name FROM entries').all()).toEqual(
    stored,
  );
  expect(migrated.find(START + HOUR).gaps).toEqual([]);
  expect(filesHolding(folder, 'Hunter2', btoa('Hunter23'))).toEqual([]);
});

test('a full disk pauses history, loses nothing stored, and leaves a gap once there is room', () => {
  const { write, find, database } = open();
  expect(write(START, [entry('before', START)], [transition(START, true)])).toBe('');
  database.exec('PRAGMA max_page_count = 1');
  expect(write(START + MINUTE, many(200, 'lost', START + MINUTE))).toMatch(/disk is full/);
  expect(find(START + 2 * MINUTE)).toMatchObject({ total: 1, gaps: [{ to: null }] });

  database.exec('PRAGMA max_page_count = 1000000');
  expect(write(START + 3 * MINUTE, [entry('after', START + 3 * MINUTE)])).toBe('');
  const { items, gaps } = find(START + HOUR);
  expect(items.map(({ name }) => name)).toEqual(['after', 'before']);
  expect(gaps).toMatchObject([{ from: iso(START + MINUTE), to: iso(START + 3 * MINUTE) }]);
});

test('grants cut entries, totals and the histogram alike, and words are never SQL', () => {
  const { write, find } = open();
  write(START, [entry('mine', START), entry('theirs', START, { namespace: 'pay' })]);
  const { items, total, histogram } = find(START + HOUR, { grants: [['pods', 'east', ['shop']]] });
  expect([items.map(({ name }) => name), total]).toEqual([['mine'], 1]);
  expect(histogram.bars.filter(({ updated }) => updated)).toEqual([{ updated: 1 }]);
  expect(find(START + HOUR, { grants: [] }).total).toBe(0);
  expect(find(START + HOUR, { words: ["%' or 1=1 --"] }).total).toBe(0);
});

test('a read sees what another process with the same folder has written, merged and purged', () => {
  const now = Date.now();
  const one = open();
  const other = open({ folder: one.folder });
  const names = () => one.find(now + MINUTE).items.map(({ name, count }) => `${name} ${count}`);
  other.write(now, [entry('cart', now, { repeatKey: 'same' }), entry('pay', now + 1)]);
  expect(names()).toEqual(['pay 1', 'cart 1']);
  other.write(now + 2, [entry('cart', now + 2, { repeatKey: 'same' })]);
  expect(one.find(now + MINUTE, { limit: 1 }).items).toMatchObject([{ name: 'cart', count: 2 }]);
  other.archive.purge(now);
  expect(one.find(now + MINUTE).total).toBe(0);
});

test('after any writes, repeats, expiry and trimming, a query equals a plain filter of the file', () => {
  const of = fc.constantFrom;
  const LONG = 'reconciler-of-the-regional-ledger';
  const cluster = of('east', 'west');
  const namespace = of('', 'shop', 'pay');
  const kind = of('pods', 'deployments.apps');
  const name = of('cart', 'Cart', 'cart-1', 'pay', 'zähler', `a-${LONG}`, `b-${LONG}`);
  const type = of('updated', 'health', 'warning');
  const some = (item) => fc.array(item, { maxLength: 2 });
  const written = fc.record({
    cluster,
    namespace,
    kind,
    name,
    type,
    workload: of(null, 'Deployment/cart'),
    manager: of(null, 'Helm'),
    repeatKey: of(undefined, 'same'),
    ageMs: of(0, 0, 1, MINUTE),
  });
  const question = fc.record(
    {
      kind,
      name,
      namespaces: some(namespace),
      types: some(type),
      isNarrowed: fc.boolean(),
      owned: fc.boolean(),
      workload: of('Deployment/cart', 'Pod/pay', 'cart'),
      words: some(
        of(
          'cart',
          'pod',
          'd/ca',
          't/',
          '/p',
          'helm',
          '.apps',
          'äh',
          'd/zä',
          'x',
          LONG.slice(1),
          `/a-${LONG}`,
        ),
      ),
      since: of(START + MINUTE),
      until: of(START, START + 2 * MINUTE),
      grants: fc
        .array(fc.tuple(of('pods', 'events'), cluster, of('all', ['shop'], [])))
        .map((grants) => [...new Map(grants.map((one) => [one[0] + one[1], one])).values()]),
      offset: fc.nat(5),
      limit: fc.nat(5),
    },
    { requiredKeys: [] },
  );
  const step = fc.tuple(
    of(0, MINUTE, MINUTE, 13 * HOUR),
    fc.array(written, { maxLength: 40, size: 'max' }),
    fc.array(question.chain((all) => fc.subarray(Object.entries(all)).map(Object.fromEntries))),
  );
  const passes = (row, { namespaces = [], words = [], grants, ...asked }) =>
    [undefined, row.kind].includes(asked.kind) &&
    [undefined, row.name].includes(asked.name) &&
    [undefined, row.workload, row.title].includes(asked.workload) &&
    (namespaces.length === 0 || namespaces.includes(row.namespace)) &&
    (!asked.isNarrowed || row.cluster === 'east') &&
    (asked.owned !== false || row.workload === null || row.type === 'warning') &&
    words.every((word) =>
      `${row.title} ${row.kind} ${row.manager ?? ''}`.toLowerCase().includes(word),
    ) &&
    row.at >= (asked.since ?? START) &&
    row.first_at <= (asked.until ?? Infinity) &&
    (grants?.some(
      ([guard, where, within]) =>
        guard === row.guard_kind &&
        where === row.cluster &&
        (within === 'all' || within.includes(row.guard_namespace)),
    ) ??
      true);

  const check = (steps) => {
    const { database, write, find } = open({ maxBytes: 130_000 });
    const stored = database.prepare(
      'SELECT * FROM entries WHERE at >= ? ORDER BY at DESC, id DESC',
    );
    let now = START;
    for (const [pauseMs, entries, questions] of steps) {
      now += pauseMs;
      const made = entries.map((one) => {
        const title = `${one.kind === 'pods' ? 'Pod' : 'Deployment'}/${one.name}`;
        const guard = one.type === 'warning' ? ['events', 'shop'] : [one.kind, one.namespace];
        return entry(one.name, now - one.ageMs, { ...one, title, guard });
      });
      expect(write(now, made)).toBe('');
      for (const asked of questions) {
        const { types = [], offset = 0, limit = 1000 } = asked;
        const counted = stored.all(now - 24 * HOUR).filter((row) => passes(row, asked));
        const rows = counted.filter((row) => types.length === 0 || types.includes(row.type));
        const { items, total, histogram } = find(now, asked);
        expect(items.map(({ id }) => id)).toEqual(
          rows.slice(offset, offset + limit).map(({ id }) => id),
        );
        expect(total).toBe(rows.length);
        const bars = histogram.bars.flatMap((bar) => Object.values(bar));
        expect(bars.reduce((sum, count) => sum + count, 0)).toBe(counted.length);
      }
    }
  };
  fc.assert(fc.property(fc.array(step, { minLength: 8 }), check), { numRuns: 15 });
});

test('gaps follow a transition, an expiry and a purge that come after a read', () => {
  const { archive, write, find } = open();
  const gaps = (now) => find(now).gaps.map(({ kinds, from, to }) => [kinds, from, to]);
  const secrets = (at, isWatched) => ({ watch: ['east', 'secrets'], at, isWatched });
  write(START, [], [transition(START, true), secrets(START, true)]);
  expect(gaps(START + MINUTE)).toEqual([]);
  write(START + MINUTE, [], [secrets(START + MINUTE, false)]);
  expect(gaps(START + HOUR)).toEqual([[['secrets'], iso(START + MINUTE), null]]);
  write(START + 25 * HOUR, []);
  expect(gaps(START + 25 * HOUR)).toEqual([]);
  archive.purge(START + 25 * HOUR);
  expect(gaps(START + 25 * HOUR)).toEqual([[undefined, iso(START + HOUR), iso(START + 25 * HOUR)]]);
});
