import { execFile, execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { base64, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { writeVolume } from '@/e2e/support/volumes';
import { systemClock } from '@/lib/async/clock';
import { ClusterRecords } from '@/lib/database/cluster-records';
import { openDatabase } from '@/lib/database/database';
import { KubeconfigLoader } from './loader';

const PEM = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
const server = 'https://one.invalid';
let scratch, records, signal;

beforeEach(() => {
  const lifetime = new AbortController();
  ({ signal } = lifetime);
  scratch = scratchFolder(signal);
  records = new ClusterRecords(openDatabase(join(scratch.folder, 'data')));
  return () => lifetime.abort();
});

const load = (...paths) => new KubeconfigLoader(paths, records).load();
const withToken = (token) => ({ cluster: { server }, user: { token } });
const tokensOf = ({ clusters }) =>
  Object.fromEntries(clusters.map(({ name, apiServer }) => [name, apiServer.user.token]));
const resolved = (spec) => load(scratch.write('config', kubeconfigOf({ one: spec }))).clusters[0];

describe('merged files', () => {
  test('the first definition of a name wins entirely, and entries refer across files', () => {
    const first = scratch.write('first', kubeconfigOf({ shared: withToken('first') }));
    const second = scratch.write(
      'second',
      `clusters: [{name: shared, cluster: {server: "https://two.invalid", proxy-url: "http://p.invalid"}}]
contexts: [{name: other, context: {cluster: shared, user: shared}}, {name: shared, context: {}}]`,
    );
    const loaded = load(first, join(scratch.folder, 'missing'), second, first);
    expect(tokensOf(loaded)).toEqual({ shared: 'first', other: 'first' });
    expect(loaded.clusters[1].apiServer.endpoint).toEqual({ server });
    expect(loaded.problems).toEqual([]);
  });

  test('a relative path starts from the file that holds the entry', () => {
    scratch.write('a/ca.crt', PEM);
    const cluster = { server, 'certificate-authority': 'ca.crt' };
    const user = { tokenFile: 'token', exec: { command: './bin/login' } };
    const [{ apiServer }] = load(
      scratch.write('a/config', JSON.stringify({ clusters: [{ name: 'c', cluster }] })),
      scratch.write('b/config', JSON.stringify({ users: [{ name: 'u', user }] })),
      scratch.write('c/config', 'contexts: [{name: x, context: {cluster: c, user: u}}]'),
    ).clusters;
    expect(apiServer.endpoint.certificateAuthority).toBe(PEM);
    expect(apiServer.user.tokenFile).toBe(join(scratch.folder, 'b/token'));
    expect(apiServer.user.exec.command).toBe(join(scratch.folder, 'b/bin/login'));
  });

  test('a file that cannot be read is named, and the others load', () => {
    const loaded = load(
      scratch.write('broken', 'users:\n- user: {token: "hunter2}\n'),
      scratch.write('pod', 'kind: Pod'),
      scratch.write('program', Buffer.from([127, 69, 76, 70, 0, 0, 0])),
      scratch.write('good', kubeconfigOf({ good: withToken('t') })),
    );
    expect(tokensOf(loaded)).toEqual({ good: 't' });
    expect(loaded.problems).toEqual([
      expect.stringMatching(/broken: line \d is not valid YAML \([a-z ]+\)\.$/),
      expect.stringContaining('pod: it is not a kubeconfig'),
      expect.stringContaining('program: it is not text'),
    ]);
  });

  test.each([
    ['with CRLF and a byte order mark', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['as UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['as JSON with tabs', (text) => JSON.stringify(parse(text), null, '\t')],
    ['without quotes around numbers', (text) => text.replaceAll('"', '')],
  ])('a file saved %s reads the same', (_, save) => {
    const path = scratch.write('config', save(kubeconfigOf({ '0123': withToken('1e3') })));
    expect(tokensOf(load(path))).toEqual({ '0123': '1e3' });
  });

  test('a pipe is read once, and its contexts outlast later loads', () => {
    const source = scratch.write('source', kubeconfigOf({ piped: withToken('t') }));
    const pipe = join(scratch.folder, 'pipe');
    execFileSync('mkfifo', [pipe]);
    execFile('cp', [source, pipe]);
    const loader = new KubeconfigLoader([pipe], records);
    expect([loader.load(), loader.load()].map(tokensOf)).toEqual([{ piped: 't' }, { piped: 't' }]);
  });
});

describe('a folder', () => {
  const add = (file, context = 'admin') =>
    scratch.write(`all/${file}`, kubeconfigOf({ [context]: withToken(file) }, 'me'));
  const loadFolder = () => tokensOf(load(join(scratch.folder, 'all')));

  test('equal names in its files stay apart, and leftovers of editors are skipped', () => {
    ['a.yaml', 'a.yml', 'b', 'b~', '.hidden', 'b.bak'].forEach((file) => add(file));
    add('c', 'admin@b');
    expect(loadFolder()).toEqual({
      'admin@a': 'a.yaml',
      'admin@a-2': 'a.yml',
      'admin@b-2': 'b',
      'admin@b': 'c',
    });
  });

  test('a context keeps its name as namesakes come and go', () => {
    const first = add('m');
    expect(loadFolder()).toEqual({ admin: 'm' });
    add('a');
    expect(loadFolder()).toEqual({ admin: 'm', 'admin@a': 'a' });
    rmSync(first);
    expect(loadFolder()).toEqual({ 'admin@a': 'a' });
  });

  test('a file that returns does not take the name of the one that replaced it', () => {
    const first = add('a');
    loadFolder();
    rmSync(first);
    add('b');
    expect(loadFolder()).toEqual({ admin: 'b' });
    add('a');
    expect(loadFolder()).toEqual({ admin: 'b', 'admin@a': 'a' });
  });

  test('its contexts give way to those of merged files, and no file counts twice', () => {
    add('a');
    expect(tokensOf(load(join(scratch.folder, 'all'), add('b')))).toEqual({
      admin: 'b',
      'admin@a': 'a',
    });
  });
});

describe('a context', () => {
  test.each([
    [{ cluster: {} }, 'cluster "one" has no server'],
    [{ cluster: { server: 'ftp://me:hunter2@x.invalid' } }, 'is not an http or https URL'],
    [{ cluster: { server, 'proxy-url': 'me:hunter2@x.invalid' } }, '"proxy-url" is not an'],
    [{ cluster: { server, 'certificate-authority': 'gone' } }, 'gone: it does not exist'],
    [{ cluster: { server, 'insecure-skip-tls-verify': 'maybe' } }, 'insecure-skip-tls-verify'],
    [{ cluster: { server }, user: { 'client-key-data': 'hunter2' } }, 'is not base64 of PEM'],
    [{ cluster: { server }, user: { 'client-certificate-data': base64(PEM) } }, 'but no key'],
    [{ cluster: { server }, user: { token: ['hunter2'] } }, 'has a bad "token"'],
    [{ cluster: { server }, user: { exec: { args: ['hunter2'] } } }, 'bad "exec.command"'],
    [{ cluster: { server }, user: { 'auth-provider': { name: 'gcp' } } }, 'use an exec plugin'],
    [{ cluster: { server }, user: { token: 'hunter2', 'as-groups': ['viewers'] } }, 'need "as"'],
    [{ cluster: { server }, user: { token: 'hunter2', 'as-uid': '7' } }, 'need "as"'],
    [{ cluster: { server }, user: { 'as-user-extra': { scope: ['read'] } } }, 'need "as"'],
    [{ cluster: { server }, user: { token: 'hunter2', username: 'ann' } }, 'may have only one'],
    [
      { cluster: { server }, user: { 'client-certificate': 'a', 'client-certificate-data': 'b' } },
      'may have only one',
    ],
    [
      { cluster: { server, 'insecure-skip-tls-verify': true, 'certificate-authority': 'ca.crt' } },
      'may have only one',
    ],
  ])('that is broken as %j has its reason and no secret', (spec, reason) => {
    const { problem } = resolved(spec);
    expect(problem).toContain(reason);
    expect(problem).not.toContain('hunter2');
  });

  test.each(['clusters', 'users', 'contexts'])(
    'is broken if its file has two %s of the name that it uses, and harms no other',
    (section) => {
      const file = parse(kubeconfigOf({ one: withToken('t'), two: withToken('t') }));
      file[section].push(file[section][0]);
      const [one, two] = load(scratch.write('config', JSON.stringify(file, null, 1))).clusters;
      expect(one.apiServer).toBeUndefined();
      expect(one.problem).toMatch(/is defined twice in .*config, again at line \d+$/);
      expect(two.problem).toBeUndefined();
    },
  );

  test('is broken if another document of its file has another cluster of that name', () => {
    const documentOf = (context, host) =>
      `clusters: [{name: k8s, cluster: {server: "https://${host}.invalid"}}]
contexts: [{name: ${context}, context: {cluster: k8s}}]\n`;
    const problemsWith = (host) =>
      load(
        scratch.write('config', `${documentOf('prod', 'prod')}---\n${documentOf('staging', host)}`),
      ).clusters.map(({ problem }) => problem);
    expect(problemsWith('staging')).toEqual(
      Array(2).fill(expect.stringContaining('defined twice')),
    );
    expect(problemsWith('prod')).toEqual([undefined, undefined]);
  });

  test('needs its user to be defined only for HTTPS', () => {
    const problemWith = (url) => {
      const text = kubeconfigOf({ one: { cluster: { server: url } } });
      return load(scratch.write('config', text.replace('user: one', 'user: gone'))).clusters[0]
        .problem;
    };
    expect(problemWith(server)).toBe('the context names user "gone", which is not defined');
    expect(problemWith('http://127.0.0.1:1')).toBeUndefined();
  });

  test.each([
    [{ server: 'one.invalid:6443' }, 'http://one.invalid:6443'],
    [{ server: 'one.invalid', 'insecure-skip-tls-verify': true }, server],
    [{ server: 'https://me:pw@ONE.invalid:443/k8s/c-1//' }, `${server}/k8s/c-1`],
    [{ server: 'https://[::1]:6443/' }, 'https://[::1]:6443'],
  ])('with %j connects to %s', (cluster, expected) => {
    expect(resolved({ cluster }).apiServer.endpoint.server).toBe(expected);
  });

  test.each([
    [{ server: 'http://127.0.0.1:1' }, 't'],
    [{ server: 'http://one.invalid' }, undefined],
    [{ server: 'http://127.0.0.1:1', 'proxy-url': 'http://proxy.invalid' }, undefined],
  ])(
    'sends a token in the clear only on loopback, and always impersonates: %j',
    (cluster, sent) => {
      const { user } = resolved({ cluster, user: { token: 't', as: 'ann' } }).apiServer;
      expect([user.token, user.impersonate.user]).toEqual([sent, 'ann']);
    },
  );
});

describe('following', () => {
  function follow(path) {
    const loader = new KubeconfigLoader([path], records);
    const seen = { latest: loader.load() };
    loader.follow(systemClock, signal, (loaded) => (seen.latest = loaded));
    return seen;
  }

  test('a link that is pointed at another file is noticed', async () => {
    const link = join(scratch.folder, 'link');
    symlinkSync(scratch.write('old', kubeconfigOf({ one: withToken('old') })), link);
    const seen = follow(link);
    rmSync(link);
    symlinkSync(scratch.write('new', kubeconfigOf({ one: withToken('new') })), link);
    await expect.poll(() => tokensOf(seen.latest)).toEqual({ one: 'new' });
  });

  test("a Secret's volume is followed as the kubelet changes, adds and removes its keys", async () => {
    const volume = join(scratch.folder, 'volume');
    const file = (name, token) => kubeconfigOf({ [name]: withToken(token) });
    writeVolume(volume, { eu: file('eu', 'old'), us: file('us', 'old') });
    const seen = follow(volume);
    expect(tokensOf(seen.latest)).toEqual({ eu: 'old', us: 'old' });

    // Only the hidden link changes, and no file's size.
    writeVolume(volume, { eu: file('eu', 'new'), us: file('us', 'old') });
    await expect.poll(() => tokensOf(seen.latest)).toEqual({ eu: 'new', us: 'old' });
    writeVolume(volume, { eu: file('eu', 'new'), asia: file('asia', 'new') });
    await expect.poll(() => tokensOf(seen.latest)).toEqual({ eu: 'new', asia: 'new' });
    expect(seen.latest.problems).toEqual([]);
  });

  test('a broken context works once its missing CA file appears', async () => {
    const cluster = { server, 'certificate-authority': 'ca.crt' };
    const seen = follow(scratch.write('config', kubeconfigOf({ one: { cluster } })));
    expect(seen.latest.clusters[0].problem).toContain('does not exist');
    scratch.write('ca.crt', PEM);
    await expect.poll(() => seen.latest.clusters[0].apiServer).toBeDefined();
  });
});
