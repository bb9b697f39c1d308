import { expect, test } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { Revision } from '@/lib/async/changes';
import { ManualClock } from '@/lib/async/manual-clock';
import { ProviderSet } from './provider-set';

function provider(origin, names, more = {}) {
  return {
    obeysContextFlag: true,
    onSameName: 'warn',
    changes: new Revision(),
    names,
    list() {
      const clusters = this.names.map((name) => ({ name, origin, ...this.description }));
      return { clusters, placeholder: this.placeholder, warnings: [] };
    },
    ...more,
  };
}

function start(options = {}) {
  const clock = new ManualClock();
  const results = [];
  const onChange = (result) => results.push(result);
  const set = new ProviderSet({
    contexts: [],
    rules: [],
    onChange,
    clock,
    signal: testSignal(),
    ...options,
  });
  const shown = () => results.at(-1).clusters.map(({ name, origin }) => `${name} from ${origin}`);
  return { clock, results, set, shown };
}

test('an earlier provider wins a name, and the hidden cluster is named in a warning', async () => {
  const { set, results, shown } = start();
  await set.add([provider('file', ['a']), provider('etcd', ['a', 'b'])]);
  expect(shown()).toEqual(['a from file', 'b from etcd']);
  expect(results.at(-1).warnings).toEqual(['A context hides the etcd cluster "a".']);
});

test('--context chooses among the providers that obey it, and a glob that matches nothing is reported', async () => {
  const { set, results, shown } = start({ contexts: ['prod-*', 'typo'] });
  const placeholder = { name: 'unknown', origin: 'etcd' };
  await set.add([
    provider('file', ['prod-a', 'dev']),
    provider('pod', ['own'], { obeysContextFlag: false }),
    provider('etcd', [], { placeholder }),
  ]);
  expect(shown()).toEqual(['prod-a from file', 'own from pod', 'unknown from etcd']);
  expect(results.at(-1).warnings).toEqual(['No context matches --context "typo".']);
});

test('an inventory describes a context of the same name, and supplies one that was not chosen', async () => {
  const { set, results, shown } = start({ contexts: ['a'] });
  const description = { labels: { env: 'dev', region: 'eu' }, topology: { region: 'eu' } };
  await set.add([provider('file', ['a', 'b'], { description: { labels: { env: 'prod' } } })]);
  await set.add([
    provider('hub', ['a', 'b'], { obeysContextFlag: false, onSameName: 'describe', description }),
  ]);
  expect(shown()).toEqual(['a from file', 'b from hub']);
  expect(results.at(-1)).toMatchObject({
    clusters: [{ labels: { env: 'prod', region: 'eu' }, topology: { region: 'eu' } }, description],
    warnings: [],
  });
});

test('every matching rule applies in order, whichever provider the cluster is from', async () => {
  const { set, results } = start({
    rules: [
      ['*', { namespaces: ['shop'], userPrefix: 'all:', protected: true, labels: { tier: '1' } }],
      ['b', { namespaces: ['pay'], userPrefix: '', protected: false, labels: { tier: '2' } }],
    ],
  });
  await set.add([provider('file', ['a']), provider('etcd', ['b'])]);
  expect(results.at(-1).clusters).toMatchObject([
    {
      namespaces: ['shop'],
      prefixes: { user: 'all:' },
      isMarkedProtected: true,
      labels: { tier: '1' },
    },
    {
      namespaces: ['shop', 'pay'],
      prefixes: { user: '' },
      isMarkedProtected: false,
      labels: { tier: '2' },
    },
  ]);
});

test('the start waits for a provider until it settles or its time is up', async () => {
  const { clock, set, results, shown } = start();
  const quick = provider('quick', [], { isSettling: true, startTimeoutMs: 60_000 });
  void set.add([quick, provider('slow', [], { isSettling: true, startTimeoutMs: 3000 })]);
  Object.assign(quick, { isSettling: false, names: ['a'] }).changes.raise();
  await clock.advance(2999);
  expect(results).toEqual([]);
  await clock.advance(1);
  expect(shown()).toEqual(['a from quick']);
});

test('a change is passed on only if it makes a difference', async () => {
  const { clock, set, results, shown } = start();
  const hub = provider('hub', ['a']);
  await set.add([hub]);
  hub.changes.raise();
  await clock.advance(0);
  expect(results).toHaveLength(1);
  Object.assign(hub, { names: ['b'] }).changes.raise();
  await clock.advance(0);
  expect(shown()).toEqual(['b from hub']);
});
