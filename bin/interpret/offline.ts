import { messageOf } from '@/lib/api/errors';
import { readImport } from '@/lib/interpreter/import/read';
import { checkRules } from '@/lib/interpreter/suites/check';
import { editFile, editorOf } from '@/lib/interpreter/suites/edit';
import {
  execute,
  formatResults,
  inputsFor,
  noScriptFor,
  purposeNamed,
  ruleSetOf,
} from '@/lib/interpreter/suites/execute';
import { isFolder } from '@/lib/interpreter/suites/files';
import { gatherFiles, gatherObjects, isUrl } from '@/lib/interpreter/suites/gather';
import { findCases, runCases } from '@/lib/interpreter/suites/run-tests';
import { confirm, withSandbox } from './session';

export interface InterpretFlags {
  filename?: string[];
  recursive?: boolean;
  check?: boolean;
  edit?: boolean;
  showDoc?: boolean;
  operation?: string;
  desiredFile?: string;
  observedFile?: string;
  statusFile?: string;
  desiredReplica?: number;
  output?: 'yaml' | 'json';
}

const OBJECT_FLAGS = { desired: '--desired-file', observed: '--observed-file' };

/** Each of these commands returns whether it succeeded. */
export async function interpretCommand(flags: InterpretFlags): Promise<boolean> {
  if (flags.check) return check(flags);
  if (flags.edit) return edit(flags);
  if (flags.operation !== undefined) return runOperation(flags.operation, flags);
  throw new Error('Give --check, --edit or --operation. "fleetglass interpret --help" has more.');
}

export async function testCommand(folder: string): Promise<boolean> {
  if (!isFolder(folder)) throw new Error(`${folder} is not a folder.`);
  const cases = findCases(folder);
  if (cases.length === 0) {
    console.error(
      `${folder} has no health_test.yaml, and no testdata beside a customizations.yaml.`,
    );
  }
  return withSandbox((run) => runCases(cases, run, console.log));
}

async function check({ filename = [], recursive = false }: InterpretFlags): Promise<boolean> {
  if (filename.length === 0) throw new Error('--check needs a file or folder: give -f.');
  const { lines, passed } = checkRules(readImport(await gatherFiles(filename, recursive)));
  console.log(lines.join('\n'));
  return passed;
}

async function edit(flags: InterpretFlags): Promise<boolean> {
  const [path, ...others] = flags.filename ?? [];
  if (!path || others.length > 0 || path === '-' || isUrl(path) || isFolder(path)) {
    throw new Error('--edit needs exactly one file: give -f.');
  }
  // A mistyped name is an error, not a new file.
  await gatherFiles([path], false);
  do {
    editFile(path, editorOf(process.env), Boolean(flags.showDoc) && !path.endsWith('.lua'));
    if (await check(flags)) return true;
    console.error(`${path} keeps your edits, but does not pass the check.`);
  } while (await confirm('Edit it again?'));
  return false;
}

async function runOperation(name: string, flags: InterpretFlags): Promise<boolean> {
  const purpose = purposeNamed(name);
  const { filename = [], recursive = false, statusFile } = flags;
  const rules = ruleSetOf(readImport(await gatherFiles(filename, recursive)));
  const given = {
    desired: await oneObject(flags.desiredFile),
    observed: await oneObject(flags.observedFile),
    statusItems: statusFile === undefined ? undefined : await gatherObjects(statusFile),
    replicas: flags.desiredReplica,
  };
  const inputs = inputsFor(purpose, given, OBJECT_FLAGS);
  try {
    const answer = await withSandbox((run) => execute(purpose, inputs, rules, run));
    if (answer.rules.length === 0) {
      console.error(`This is the native answer: ${noScriptFor(purpose, inputs)}.`);
    }
    if (flags.output === 'json') console.log(JSON.stringify(answer.results, null, 2));
    else console.log(formatResults(answer.results).replace(/\n$/, ''));
    return true;
  } catch (error) {
    console.error(`Execute ${purpose} error: ${messageOf(error)}`);
    return false;
  }
}

async function oneObject(place: string | undefined): Promise<Record<string, unknown> | undefined> {
  if (place === undefined) return undefined;
  const objects = await gatherObjects(place);
  if (objects.length === 1) return objects[0];
  throw new Error(`${place} must hold one object, but holds ${objects.length}.`);
}
