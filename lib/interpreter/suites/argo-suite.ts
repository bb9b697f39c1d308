import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf } from '@/lib/api/errors';
import { argoKeyOf, ruleOf } from '@/lib/api/features/rule';
import { argoKeyOfPath, bundledObjectOf } from '@/lib/interpreter/import/argo-rule';
import { targetOf } from '@/lib/interpreter/interpret';
import { RuleSet } from '@/lib/interpreter/rules/rule-set';
import type { RunScript } from '@/lib/interpreter/script';
import { isRecord } from '@/lib/kube/object';
import { readTextFile } from '@/lib/sources/files';
import { readDocuments } from '@/lib/yaml/manifests';
import { readYaml } from '@/lib/yaml/reader';
import { differences } from './compare';
import { execute } from './execute';
import { namesIn } from './files';
import { withSlashes } from './gather';
import { casesOfFile, fieldOf, type TestCase } from './test-case';

const SCRIPT_FILE = 'health.lua';

/**
 * The cases of some `health_test.yaml` files. As in Argo CD, an input's group and kind choose its
 * script among all of the tree's, so that one kind's folder gives the same results as the whole.
 */
export function argoCases(paths: string[]): TestCase[] {
  const trees = new Map<string, RuleSet>();
  return paths.flatMap((path) =>
    casesOfFile(path, () => {
      const above = resolve(path, '../..');
      const root = basename(above) === 'resource_customizations' ? above : dirname(above);
      const rules = trees.get(root) ?? rulesUnder(root);
      trees.set(root, rules);
      return casesIn(path, rules);
    }),
  );
}

function rulesUnder(root: string): RuleSet {
  const groups = entriesOf(root);
  const scripts = [...groups, ...groups.flatMap(entriesOf)].map((kind) => join(kind, SCRIPT_FILE));
  const rules = scripts.filter(existsSync).flatMap((path) => {
    const key = argoKeyOfPath(withSlashes(path));
    return key ? ruleOf(bundledObjectOf(key, readTextFile(path))) : [];
  });
  return new RuleSet(rules);
}

/** The root may lie above the folder that was named, among folders that are not the user's. */
function entriesOf(folder: string): string[] {
  try {
    return namesIn(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function casesIn(path: string, rules: RuleSet): TestCase[] {
  const documents = readYaml(readTextFile(path), { scalarsAsText: true, allowDuplicateKeys: true });
  return documents.flatMap(({ value, lineOf }) => {
    const tests = fieldOf(value, 'tests');
    if (!Array.isArray(tests)) throw new Error('it needs a list under "tests"');
    return tests.map((test: unknown, index): TestCase => ({
      place: `${path}:${lineOf(['tests', index])}`,
      name: String(fieldOf(test, 'inputPath') ?? ''),
      run: (run) => runCase(test, dirname(path), rules, run),
    }));
  });
}

async function runCase(
  test: unknown,
  folder: string,
  rules: RuleSet,
  run: RunScript,
): Promise<string[]> {
  const inputPath = fieldOf(test, 'inputPath');
  const expected = fieldOf(test, 'healthStatus');
  if (typeof inputPath !== 'string') return ['the case has no inputPath'];
  if (!isRecord(expected)) return ['the case expects nothing: it needs a healthStatus'];
  const object = readInput(join(folder, inputPath));
  const target = targetOf(object);
  if (!rules.scriptsFor(target).ArgoHealth) {
    return [`no script lies at ${argoKeyOf(target)}/${SCRIPT_FILE}, and no wildcard matches`];
  }
  const { results } = await execute('ArgoHealth', { object }, rules, run);
  return ['status', 'message'].flatMap((key) =>
    differences(key, fieldOf(expected, key) ?? '', fieldOf(results.health, key) ?? ''),
  );
}

/** Argo CD reads the first document alone. */
function readInput(path: string): Record<string, unknown> {
  const text = readTextFile(path);
  try {
    const object = readDocuments(text)[0]?.value;
    if (isRecord(object) && targetOf(object).kind) return object;
    throw new Error('it holds no object with a kind');
  } catch (error) {
    throw new Error(`${path}: ${messageOf(error)}`);
  }
}
