import { expect, test } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { OPERATOR } from '@/lib/access/caller';
import { ManualClock } from '@/lib/async/manual-clock';
import { SourceError } from '@/lib/sources/source-error';
import { holdCreate } from './permission';
import { Sessions } from './sessions';
import { withinSocket } from './socket-session';

const ADA = {
  ...OPERATOR,
  id: 'user:ada',
  isAdmin: false,
  user: { name: 'ada', groups: ['devs'] },
};
const EXEC = { cluster: 'east', namespace: 'shop', name: 'cart', subresource: 'exec' };

function setUp() {
  const clock = new ManualClock();
  const signal = testSignal();
  const sessions = new Sessions({ isReadOnly: false, clock, signal });
  const open = (caller, more = {}) =>
    sessions.open(caller, { pool: 'terminals', until: signal, ...more });
  return { clock, signal, sessions, open };
}

/** A cluster whose access reviews are answered by `decide`. */
function clustersThat(decide) {
  const json = async ({ body }) => ({ status: { allowed: await decide(JSON.parse(body).spec) } });
  return {
    find: () => ({ config: {}, status: { state: 'live' }, connection: { client: { json } } }),
  };
}

test('each user has limits of their own, and a place is free only once its session is released', () => {
  const { open } = setUp();
  const client = new AbortController();
  const [first] = Array.from({ length: 32 }, () => open(ADA, { until: client.signal }));
  client.abort();
  expect(() => open(ADA)).toThrow('limit of 32 terminals and forwards');
  open(OPERATOR);
  open(ADA, { pool: 'commands' });
  first.release();
  expect(open(ADA).signal.aborted).toBe(false);
});

test("a sign-out ends that user's sessions, but not those of their kubectl", () => {
  const { sessions, open } = setUp();
  const all = [open(ADA), open(ADA, { isOfGateway: true }), open(OPERATOR)];
  sessions.signOut(ADA);
  expect(all.map(({ cause }) => cause?.message)).toEqual([
    'You have signed out.',
    undefined,
    undefined,
  ]);
});

test('a shutdown waits for sessions to clean up, but not for ever', async () => {
  const { sessions, open, clock } = setUp();
  const session = open(ADA);
  let isDone = false;
  void sessions.shutDown().then(() => (isDone = true));
  await clock.advance(4000);
  expect([session.signal.aborted, session.untilReleased.aborted, isDone]).toEqual([
    true,
    false,
    false,
  ]);
  await clock.advance(1000);
  expect(isDone).toBe(true);
});

test('a socket lasts while its own user renews it, and closes within 30 s of the last renewal', async () => {
  const { sessions, clock, signal } = setUp();
  const failures = [];
  const channel = { signal, renewId: '', fail: ({ message }) => failures.push(message) };
  void withinSocket(
    sessions,
    { caller: ADA, channel, pool: 'terminals' },
    () => new Promise(() => undefined),
  );
  for (let renewals = 0; renewals < 100; renewals++) {
    await clock.advance(7000);
    expect(sessions.renew(channel.renewId, ADA)).toBe(true);
  }
  await clock.advance(20_000);
  expect([sessions.renew(channel.renewId, OPERATOR), failures]).toEqual([false, []]);
  await clock.advance(10_000);
  expect(failures).toEqual(['Your sign-in could not be confirmed.']);
});

test('a user who leaves a group loses what the group gave them', async () => {
  const { sessions, open, clock } = setUp();
  const session = open(ADA);
  await holdCreate(
    clustersThat(({ groups }) => groups.includes('devs')),
    session,
    EXEC,
  );
  await clock.advance(60_000);
  expect(session.cause).toBeUndefined();
  sessions.renew(session.id, { ...ADA, user: { name: 'ada', groups: [] } });
  await clock.advance(30_000);
  expect(session.cause).toMatchObject({ code: 'forbidden' });
});

test('while reviews time out, a user loses the stream within 30 s, and the operator keeps it', async () => {
  const { open, clock, signal } = setUp();
  let answers = true;
  const clusters = clustersThat(async () => {
    if (answers) return true;
    await clock.sleep(5000, signal);
    throw new SourceError('timeout', 'the server sent nothing');
  });
  const all = [open(ADA), open(OPERATOR)];
  for (const session of all) await holdCreate(clusters, session, EXEC);
  answers = false;
  await clock.advance(16_000);
  expect(all[0].cause).toBeUndefined();
  await clock.advance(14_000);
  expect(all.map(({ cause }) => cause?.detail.reason)).toEqual(['PermissionsUnchecked', undefined]);
});
