import { beforeEach, expect, test, vi } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { EXEC_VERSION, printToken, waitFor, writePlugin } from '@/e2e/support/plugins';
import { childController } from '@/lib/async/lifetime';
import { PluginGate } from './plugin-gate';
import { UserCredentials } from './user-credentials';

const TIMEOUT_MS = 30_000;
const PROMPT = 'Open https://login.invalid to sign in';
let scratch, gate, lifetime;

beforeEach(() => {
  lifetime = new AbortController();
  scratch = scratchFolder(lifetime.signal);
  gate = new PluginGate();
  return () => {
    vi.useRealTimers();
    lifetime.abort();
  };
});

function userOf({ command }, argument = '', exec = {}) {
  const config = { apiVersion: EXEC_VERSION, command, args: [argument], env: {}, ...exec };
  const { signal } = childController(lifetime.signal);
  const options = { gate, signal, timeoutMs: TIMEOUT_MS, onChange() {}, onRelease() {} };
  return new UserCredentials({ exec: config }, options);
}
const outcomeOf = (user) =>
  user.get().then(
    ({ headers }) => headers.authorization,
    ({ message }) => message,
  );
const numbers = (count) => Array.from({ length: count }, (_, index) => String(index));

/** Runs the user's plugin until it prompts, and then lets its time run out. */
async function hang(user) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  const outcome = outcomeOf(user);
  await expect.poll(() => user.plugin.prompt).toBe(PROMPT);
  vi.advanceTimersByTime(TIMEOUT_MS);
  vi.useRealTimers();
  return outcome;
}

const loginPlugin = () =>
  writePlugin(
    scratch,
    'login',
    `[ -e session ] || [ "$1" = fine ] || { sleep 1000 & echo '${PROMPT}' >&2; read answer; }
${printToken('$1')}`,
  );

test('a command runs alone until it has succeeded, and then four at once', async () => {
  const plugin = writePlugin(scratch, 'slow', `${waitFor('go-$1')}\n${printToken('$1')}`);
  const outcomes = numbers(10).map((id) => outcomeOf(userOf(plugin, id)));
  const other = writePlugin(scratch, 'other', printToken('other'));
  expect(await outcomeOf(userOf(other))).toBe('Bearer other');
  await expect.poll(() => plugin.runs()).toEqual(['0']);

  scratch.write('go-0', '');
  await expect.poll(() => plugin.runs()).toHaveLength(5);
  for (const id of numbers(10)) scratch.write(`go-${id}`, '');
  expect(await Promise.all(outcomes)).toEqual(numbers(10).map((id) => `Bearer ${id}`));
  expect(plugin.mostAtOnce()).toBe(4);
});

test('callers of one context share a run, and a late 401 does not discard a newer token', async () => {
  const plugin = writePlugin(scratch, 'counter', printToken('$$'));
  const user = userOf(plugin);
  const [first] = await Promise.all([user.get(), user.get(), user.get()]);
  user.rejected(first.generation);
  const second = await user.get();
  user.rejected(first.generation);
  expect(await user.get()).toBe(second);
  expect(second.headers).not.toEqual(first.headers);
  expect(plugin.runs()).toHaveLength(2);
});

test('a token is renewed shortly before it expires', async () => {
  const expirationTimestamp = new Date(Date.now() + 3_600_000).toISOString();
  const credential = JSON.stringify({ status: { token: 't', expirationTimestamp } });
  const plugin = writePlugin(scratch, 'hourly', `echo '${credential}'`);
  const user = userOf(plugin);
  vi.useFakeTimers({ toFake: ['Date'] });
  const runsWhenLeft = async (milliseconds) => {
    vi.setSystemTime(Date.parse(expirationTimestamp) - milliseconds);
    await user.get();
    return plugin.runs().length;
  };
  expect([await runsWhenLeft(3e6), await runsWhenLeft(6e4), await runsWhenLeft(5e3)]).toEqual([
    1, 1, 2,
  ]);
});

test('a plugin that hangs is ended with its children, and runs again only on Sign in', async () => {
  const plugin = loginPlugin();
  const user = userOf(plugin, 'a');
  const message = `the credential plugin "login" gave no answer in 30 s and was ended: ${PROMPT}`;
  expect(await hang(user)).toBe(message);
  await expect.poll(() => plugin.processes()).toEqual([]);
  expect([await outcomeOf(user), user.plugin.needsSignIn]).toEqual([message, true]);
  expect(plugin.runs()).toEqual(['a']);

  scratch.write('session', '');
  user.plugin.signIn();
  expect(await outcomeOf(user)).toBe('Bearer a');
});

test('after two hangs a command opens no more tabs, and one Sign in releases the rest', async () => {
  const plugin = loginPlugin();
  const [first, second, ...rest] = numbers(10).map((id) => userOf(plugin, id));
  await hang(first);
  await hang(second);
  for (const user of rest) expect(await outcomeOf(user)).toContain(PROMPT);
  expect(plugin.runs()).toEqual(['0', '1']);

  scratch.write('session', '');
  first.plugin.signIn();
  await first.get();
  for (const user of rest) expect(await outcomeOf(user)).toMatch(/^Bearer/);
});

test('a login that hung is not tried for its twin, even when other logins work', async () => {
  const plugin = loginPlugin();
  await hang(userOf(plugin, 'stuck'));
  const twin = userOf(plugin, 'stuck');
  expect(await outcomeOf(twin)).toContain('not tried, because');
  expect(await outcomeOf(userOf(plugin, 'fine'))).toBe('Bearer fine');
  expect(await outcomeOf(twin)).toContain('not tried, because');
  expect(plugin.runs()).toEqual(['stuck', 'fine']);
});

const skip = (milliseconds) => vi.setSystemTime(Date.now() + milliseconds);

test('a login that fails at once is tried again by itself, once for all of its contexts', async () => {
  const script = `[ -e session ] || { echo no network >&2; exit 3; }\n${printToken('t')}`;
  const plugin = writePlugin(scratch, 'failing', script);
  const users = numbers(20).map(() => userOf(plugin));
  const tryAll = () => Promise.all(users.map(outcomeOf));
  vi.useFakeTimers({ toFake: ['Date'] });
  for (let round = 1; round <= 5; round++) {
    for (const outcome of await tryAll()) expect(outcome).toContain('exit code 3: no network');
    expect(plugin.runs()).toHaveLength(round);
    skip(30_000);
  }
  expect(users.some((user) => user.plugin.needsSignIn)).toBe(false);
  scratch.write('session', '');
  expect(await tryAll()).toEqual(Array(20).fill('Bearer t'));
});

test('contexts that ask during the backoff do not prolong it', async () => {
  const script = `[ -e session ] || exit 3\n${printToken('t')}`;
  const plugin = writePlugin(scratch, 'failing', script);
  vi.useFakeTimers({ toFake: ['Date'] });
  await outcomeOf(userOf(plugin));
  scratch.write('session', '');
  const outcomes = [];
  for (let asked = 0; asked < 4; asked++) {
    skip(200);
    outcomes.push(await outcomeOf(userOf(plugin)));
  }
  expect(outcomes[0]).toContain('exit code 3');
  expect(outcomes.at(-1)).toBe('Bearer t');
});

test.each([
  `echo '${PROMPT}' >&2`,
  'echo Opening in existing browser session. >&2',
  'echo Opening in existing browser session.',
  'echo If browser window does not open automatically, open it by clicking on the link >&2',
  'echo Your browser has been opened to visit: >&2',
])('a login that gives up after `%s` waits for Sign in', async (prompt) => {
  const plugin = writePlugin(scratch, 'impatient', `${prompt}; echo denied >&2; exit 1`);
  const user = userOf(plugin);
  await outcomeOf(user);
  skip(3_600_000);
  expect([await outcomeOf(user), user.plugin.needsSignIn]).toEqual([
    expect.stringContaining('denied'),
    true,
  ]);
  expect(plugin.runs()).toHaveLength(1);
});

test('a plugin whose tokens the server keeps rejecting is run ever more seldom', async () => {
  const user = userOf(writePlugin(scratch, 'stale', printToken('old')));
  vi.useFakeTimers({ toFake: ['Date'] });
  for (let count = 0; count < 3; count++) user.rejected((await user.get()).generation);
  expect(await outcomeOf(user)).toContain('does not accept what the credential plugin gives');
  skip(5000);
  expect(await outcomeOf(user)).toBe('Bearer old');
});

test('stopping ends the running plugin and starts none of the waiting ones', async () => {
  const plugin = loginPlugin();
  const files = lifetime;
  lifetime = new AbortController();
  const users = numbers(3).map((id) => userOf(plugin, id));
  const outcomes = Promise.all(users.map(outcomeOf));
  await expect.poll(() => users[0].plugin.prompt).toBe(PROMPT);
  lifetime.abort();
  lifetime = files;
  await outcomes;
  await expect.poll(() => plugin.processes()).toEqual([]);
  expect(plugin.runs()).toEqual(['0']);
});

test('a missing plugin is reported with its install hint', async () => {
  const user = userOf({ command: `${scratch.folder}/gone` }, '', { installHint: 'Get it here.' });
  expect(await outcomeOf(user)).toBe('the credential plugin "gone" is not installed: Get it here.');
});

test('a plugin that never prompts finds its input closed', async () => {
  const plugin = writePlugin(scratch, 'reader', `cat\n${printToken('t')}`);
  expect(await outcomeOf(userOf(plugin, '', { neverPrompts: true }))).toBe('Bearer t');
});

test.each([
  ['bare output', 'echo hunter2-secret'],
  ['a broken credential', `echo '{"status": {"token": "hunter2-secret"'`],
  ['a token that cannot be sent', printToken('hunter2-secret-é')],
  ['a usage message', 'echo "unknown flag: $1, given $API_KEY" >&2; exit 1'],
  ['a trace', `${printToken('hunter2-traced')} >&2; echo ' eyJhunter2aaaaaaa.b.c' >&2; exit 1`],
])('the error after %s holds no secret', async (_, script) => {
  const plugin = writePlugin(scratch, 'leaky', script);
  const user = userOf(plugin, '--client-secret=hunter2-flag', { env: { API_KEY: 'hunter2-env' } });
  await expect(user.get()).rejects.toThrow(/^the (?![^]*hunter2)/);
});
