import { dirname, join } from 'node:path';
import { messageOf } from '@/lib/api/errors';
import { INTERPRETER_OPERATIONS, type Purpose } from '@/lib/api/features/interpreter-operations';
import { didYouMean } from '@/lib/api/suggest';
import { readImport } from '@/lib/interpreter/import/read';
import { Field } from '@/lib/interpreter/native/field';
import type { RuleSet } from '@/lib/interpreter/rules/rule-set';
import type { RunScript } from '@/lib/interpreter/script';
import { isRecord } from '@/lib/kube/object';
import { readTextFile } from '@/lib/sources/files';
import { readDocuments } from '@/lib/yaml/manifests';
import { differences } from './compare';
import { execute, inputsFor, noScriptFor, purposeNamed, ruleSetOf, type Given } from './execute';
import { filesUnder } from './files';
import { casesOfFile, failedFile, fieldOf, type TestCase } from './test-case';

export const RULES_FILE = 'customizations.yaml';

const OBJECT_NAMES = { desired: 'desiredObj', observed: 'observedObj' };

/** The cases in a `testdata` folder, one to a document, for the customizations beside it. */
export function karmadaCases(testdata: string): TestCase[] {
  const rulesPath = join(dirname(testdata), RULES_FILE);
  let rules: RuleSet;
  try {
    rules = ruleSetOf(
      readImport([{ path: RULES_FILE, text: readTextFile(rulesPath) }], {
        allowDuplicateKeys: true,
      }),
    );
  } catch (error) {
    return [failedFile(rulesPath, messageOf(error))];
  }
  const paths = filesUnder(testdata).filter((path) => /\.(ya?ml|json)$/i.test(path));
  return paths.flatMap((path) => casesOfFile(path, () => casesIn(path, rules)));
}

function casesIn(path: string, rules: RuleSet): TestCase[] {
  return readDocuments(readTextFile(path)).map(({ value, lineOf }) => ({
    place: `${path}:${lineOf([])}`,
    name: String(fieldOf(value, 'name') ?? ''),
    run: (run) => runCase(value, rules, run),
  }));
}

async function runCase(testCase: unknown, rules: RuleSet, run: RunScript): Promise<string[]> {
  const operation = fieldOf(testCase, 'operation');
  if (typeof operation !== 'string') return ['the case has no operation'];
  const purpose = purposeNamed(operation);
  const output = fieldOf(testCase, 'output');
  const keys = resultKeysOf(purpose);
  // An output that is written as `{}` still expects something: that the script runs without error.
  if (!isRecord(output)) return [`the case expects nothing: it needs output.${keys[0]}`];

  const inputs = inputsFor(purpose, givenBy(testCase), OBJECT_NAMES);
  const answer = await execute(purpose, inputs, rules, run);
  // A native answer would let the case pass without any script having run.
  if (answer.rules.length === 0) return [noScriptFor(purpose, inputs)];
  return Object.entries(output).flatMap(([key, value]) =>
    keys.includes(key)
      ? differences(key, value, answer.results[key])
      : `${purpose} has no output "${key}".${didYouMean(key, keys)}`,
  );
}

function resultKeysOf(purpose: Purpose): readonly string[] {
  return purpose === 'ArgoHealth' ? ['health'] : INTERPRETER_OPERATIONS[purpose].results;
}

function givenBy(testCase: unknown): Given {
  const field = (name: string): Field => new Field(fieldOf(testCase, name), name);
  const desired = field(OBJECT_NAMES.desired);
  const observed = field(OBJECT_NAMES.observed);
  const items = field('statusItems');
  return {
    desired: desired.isSet ? desired.record() : undefined,
    observed: observed.isSet ? observed.record() : undefined,
    replicas: field('inputReplicas').integer(),
    statusItems: items.isSet ? items.items().map((item) => item.record()) : undefined,
  };
}
