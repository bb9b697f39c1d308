import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import {
  OPERATION_NAMES,
  INTERPRETER_OPERATIONS,
  type Operation,
} from '@/lib/api/features/interpreter-operations';
import { readTextFile } from '@/lib/sources/files';

const SIGNATURES: Record<Operation, string> = {
  Retain: '(desired, observed) returns desired, with what the cluster set',
  InterpretReplica: '(object) returns a count, then requirements or nil',
  InterpretComponent: '(object) returns a list of {name, replicas, replicaRequirements}',
  ReviseReplica: '(object, replicas) returns the object with that count',
  InterpretStatus: '(object) returns a table',
  AggregateStatus: '(object, items) returns the object, with a status from the items',
  InterpretHealth: '(object) returns true or false',
  InterpretDependency: '(object) returns a list of {apiVersion, kind, namespace, name}',
};

const GUIDE = [
  'These lines go when the editor closes. Each spec.customizations.FIELD.luaScript defines:',
  ...OPERATION_NAMES.map((operation) => {
    const { field, luaFunction } = INTERPRETER_OPERATIONS[operation];
    return `${field}: ${luaFunction}${SIGNATURES[operation]}`;
  }),
].map((line) => `#: ${line}`);

/**
 * Opens the file itself, not a copy, so whatever the editor saves is kept, valid or not. With
 * `withGuide`, it has comments on each operation at its top meanwhile.
 */
export function editFile(path: string, editor: string, withGuide: boolean): void {
  if (withGuide) writeFileSync(path, `${GUIDE.join('\n')}\n${readTextFile(path)}`);
  // The editor may come with arguments, so a shell reads it. The path never passes through that.
  const { status, signal, error } =
    process.platform === 'win32'
      ? spawnSync(`${editor} "${path}"`, { shell: true, stdio: 'inherit' })
      : spawnSync('/bin/sh', ['-c', `${editor} "$1"`, 'sh', path], { stdio: 'inherit' });
  if (withGuide) {
    const lines = readTextFile(path).split('\n');
    writeFileSync(path, lines.filter((line) => !GUIDE.includes(line.trimEnd())).join('\n'));
  }
  if (status === 0) return;
  const cause = error?.message ?? `it ended with ${signal ?? `status ${status}`}`;
  throw new Error(
    `The editor "${editor}" failed: ${cause}. KUBE_EDITOR or EDITOR chooses another.`,
  );
}

export function editorOf(environment: Record<string, string | undefined>): string {
  const usual = process.platform === 'win32' ? 'notepad' : 'vi';
  return environment.KUBE_EDITOR || environment.EDITOR || usual;
}
