import { expect, test } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { healthRule, rule, widget, WIDGET_TARGET } from '@/e2e/support/product/rules';
import { argoTargetOf, ruleOf } from '@/lib/api/features/rule';
import { systemClock } from '@/lib/async/clock';
import { openDatabase } from '@/lib/database/database';
import { interpret } from '@/lib/interpreter/interpret';
import { Engine } from '@/lib/interpreter/lua/engine';
import { SourceError } from '@/lib/sources/source-error';
import { ConfigManager } from './config-manager';
import { RuleSet } from './rule-set';
import { databaseRuleStore } from './store';

const setOf = (...objects) => new RuleSet(objects.map(ruleOf));
const speakers = (rules) =>
  Object.entries(rules.scriptsFor(WIDGET_TARGET)).map(([purpose, scripts]) => [
    purpose,
    ...scripts.map((script) => script.rule),
  ]);
const added = (object) => ({ type: 'ADDED', key: object.metadata.name, object });

/** Its list is whatever `pages` yields, and its watch stays quiet. */
function sourceOf(pages) {
  return {
    list: pages,
    latestVersion: async () => '1',
    async *watch(_, signal) {
      yield { changes: [], skipped: [] };
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
    },
  };
}

test('rules for one target merge by operation in name order, however they arrive', () => {
  const replicas = { InterpretReplica: 'function GetReplicas() return 1 end' };
  const objects = [
    healthRule('b', 'return true'),
    rule('c', replicas),
    healthRule('a', 'return false'),
  ];
  for (const order of [objects, objects.toReversed()]) {
    expect(speakers(setOf(...order))).toEqual([
      ['InterpretReplica', 'c'],
      ['InterpretHealth', 'a'],
    ]);
  }
  expect(setOf(...objects).scriptsFor({ ...WIDGET_TARGET, apiVersion: 'example.com/v2' })).toEqual(
    {},
  );
});

test('with no source at all, every dependency script runs and their results are united', async () => {
  const engine = await Engine.load();
  const needs = (name, ...entries) => {
    const list = entries.map((entry) => `{ apiVersion = "v1", kind = "Secret", ${entry} }`);
    return rule(name, { InterpretDependency: `function GetDependencies() return {${list}} end` });
  };
  const selector = 'labelSelector = { matchLabels = { app = "x" } }';
  const rules = setOf(
    needs('a', 'name = "z"', selector),
    needs('b', 'name = "y"', 'name = "z"', selector),
  );
  const run = async (script, inputs) => engine.run(script, inputs);
  const { results } = await interpret(
    'InterpretDependency',
    { object: widget('w', 1) },
    rules,
    run,
  );
  expect(results.dependencies.map(({ name }) => name)).toEqual([undefined, undefined, 'y', 'z']);
});

test('Argo CD scripts rank as in Argo CD', () => {
  const argo = (name, key, bundled) =>
    rule(name, { ArgoHealth: 'return {}' }, { target: argoTargetOf(key), bundled });
  const ranked = [
    argo('z-exact', 'example.com/Widget'),
    argo('y-wild', '*/*'),
    argo('x-bundled', 'example.com/Widget', true),
    argo('w-bundled-wild', '*.com/*', true),
  ];
  const winners = ranked.map(
    (_, from) =>
      setOf(...ranked.slice(from), argo('a', 'Widget')).healthScriptFor(WIDGET_TARGET).rule,
  );
  expect(winners).toEqual(ranked.map(({ metadata }) => metadata.name));
});

test('it is synced only after a whole list, and reports why it is not', async () => {
  let canFinish = false;
  const source = sourceOf(async function* () {
    yield { changes: [added(healthRule('a', 'return true'))], skipped: [] };
    if (!canFinish) throw new SourceError('server', 'storage is down');
    yield { changes: [added(healthRule('b', 'return true'))], skipped: [], version: '1' };
  });
  const sizes = new Set();
  const manager = new ConfigManager(
    source,
    () => sizes.add(manager.snapshot?.entries.size),
    systemClock,
    testSignal(),
  );
  await expect
    .poll(() => manager.status)
    .toMatchObject({ state: 'unreachable', message: 'storage is down' });
  canFinish = true;
  await expect.poll(() => manager.status.state).toBe('live');
  expect(sizes).toEqual(new Set([undefined, 2]));
});

test('a bad object is reported, and a broken script neither hides a sound one nor falls through', async () => {
  const objects = [
    { ...rule('a-shapeless', {}), spec: { customizations: 7 } },
    rule('b-syntax', {
      InterpretReplica: 'function GetReplicas() return 1 end',
      InterpretStatus: '\nend',
      InterpretHealth: 'end',
    }),
    healthRule('c-good', 'return true'),
  ];
  const source = sourceOf(async function* () {
    yield { changes: objects.map(added), skipped: [], version: '1' };
  });
  const manager = new ConfigManager(source, () => undefined, systemClock, testSignal());
  await expect.poll(() => manager.snapshot).toBeDefined();
  expect([...manager.snapshot.entries.values()].map(({ problem }) => problem)).toEqual([
    'spec.customizations must be a map.',
    expect.stringContaining('line 2'),
    undefined,
  ]);
  expect(speakers(manager.snapshot.rules)).toEqual([
    ['InterpretReplica', 'b-syntax'],
    ['InterpretStatus', 'b-syntax'],
    ['InterpretHealth', 'c-good'],
  ]);
});

test("an empty database is synced, and another process's save swaps in a new snapshot", async () => {
  const { folder } = scratchFolder(testSignal());
  const [own, other] = [folder, folder].map((path) => databaseRuleStore(openDatabase(path)));
  const manager = new ConfigManager(own.source, () => undefined, systemClock, testSignal());
  await expect.poll(() => manager.snapshot?.entries.size).toBe(0);
  const before = manager.snapshot;
  await other.save(healthRule('a', 'return "生产\0" ~= ""'), {});
  await expect
    .poll(() => manager.snapshot.entries.get('a')?.rule.scripts.InterpretHealth)
    .toContain('生产\0');
  expect(speakers(before.rules)).toEqual([]);
});
