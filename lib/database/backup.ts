import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import {
  checkDatabase,
  MAIN_FILE,
  migrate,
  WAIT_FOR_LOCKS,
  type Database,
  type DatabaseFile,
} from './database';
import { causeWithoutAdvice, codeOf } from './errors';
import { lockFolder } from './folder';

/** Copies the databases of a data folder, which may be in use, into a new folder. Returns their names. */
export function backUp(dataDir: string, target: string, files: DatabaseFile[]): string[] {
  const present = presentIn(dataDir, files);
  const isNew = !existsSync(target);
  if (!isNew && (!statSync(target).isDirectory() || readdirSync(target).length > 0)) {
    throw new Error(
      `${target} is no empty folder, and a backup overwrites nothing. Name a new one.`,
    );
  }
  try {
    staged(target, present, dataDir, (stage) => {
      for (const { name } of present) renameSync(join(stage, name), join(target, name));
    });
  } catch (error) {
    if (isNew && existsSync(target)) rmSync(target, { recursive: true });
    throw error;
  }
  return present.map(({ name }) => name);
}

/**
 * Carries data over from the database that is replaced, if it can be read, into the restored one.
 */
type Reconcile = (restored: Database, replaced: Database | undefined) => void;

/**
 * Restores a backup into a data folder. Returns the folder to which the replaced databases were
 * moved, if any.
 */
export function restore(
  backup: string,
  dataDir: string,
  files: DatabaseFile[],
  reconcile: Reconcile,
): string | undefined {
  const present = presentIn(backup, files);
  const unlock = lockFolder(dataDir);
  try {
    return staged(dataDir, present, backup, (stage) => {
      reconcileMain(stage, dataDir, reconcile);
      // A database's journal goes with it, or it would be played into the restored one.
      const replaced = readdirSync(dataDir).filter((one) =>
        present.some(({ name }) => one.startsWith(name)),
      );
      const stamp = new Date().toISOString().replace(/\W|\d+Z/g, '');
      const aside =
        replaced.length > 0 ? mkdtempSync(join(dataDir, `replaced-${stamp}-`)) : undefined;
      for (const name of replaced) renameSync(join(dataDir, name), join(aside!, name));
      for (const { name } of present) renameSync(join(stage, name), join(dataDir, name));
      return aside;
    });
  } finally {
    unlock();
  }
}

function reconcileMain(stage: string, dataDir: string, reconcile: Reconcile): void {
  const opened: Database[] = [];
  const open = (path: string): Database => {
    const database = new Libsql(path);
    opened.push(database);
    migrate(database, MAIN_FILE.migrations);
    return database;
  };
  // It is read from a copy, so that what is moved aside stays as it was.
  const replaced = (): Database | undefined => {
    try {
      copy(join(dataDir, MAIN_FILE.name), join(stage, 'replaced.db'), MAIN_FILE);
      return open(join(stage, 'replaced.db'));
    } catch {
      return undefined;
    }
  };
  try {
    reconcile(open(join(stage, MAIN_FILE.name)), replaced());
  } finally {
    for (const database of opened) database.close();
  }
}

/** The first of the files must be there. */
function presentIn(folder: string, files: DatabaseFile[]): DatabaseFile[] {
  const present = files.filter(({ name }) => {
    try {
      return statSync(join(folder, name)).isFile();
    } catch (error) {
      if (codeOf(error) === 'EACCES') throw new Error(`This user may not read ${folder}.`);
      return false;
    }
  });
  if (present[0] !== files[0]) throw new Error(`There is no ${files[0]!.name} in ${folder}.`);
  return present;
}

/** Makes complete, checked copies in a scratch folder first, so that a failure changes nothing. */
function staged<Result>(
  parent: string,
  files: DatabaseFile[],
  from: string,
  work: (stage: string) => Result,
): Result {
  let stage = '';
  let step = `write to ${parent}`;
  let advice = '';
  try {
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    stage = mkdtempSync(join(parent, '.fleetglass-'));
    for (const file of files) {
      step = `copy ${join(from, file.name)}`;
      if (file !== files[0]) advice = ' --skip-history leaves it out.';
      copy(join(from, file.name), join(stage, file.name), file);
    }
    step = `write to ${parent}`;
    advice = '';
    return work(stage);
  } catch (error) {
    if (codeOf(error).startsWith('SQLITE_READONLY')) {
      advice = ' SQLite writes beside a database to read it, so use a writable copy of the folder.';
    }
    throw new Error(`Cannot ${step}: ${causeWithoutAdvice(error)}.${advice}`);
  } finally {
    if (stage) rmSync(stage, { recursive: true, force: true });
  }
}

function copy(source: string, target: string, file: DatabaseFile): void {
  // Opening an empty file, as a failed copy leaves it, would delete the journal beside it.
  if (statSync(source).size === 0) throw new Error('it is empty');
  const database = new Libsql(source);
  try {
    database.exec(WAIT_FOR_LOCKS);
    if (checkDatabase(database, { ...file, isChecked: true }) === 0) throw new Error('it is empty');
    database.prepare('VACUUM INTO ?').run(target);
    chmodSync(target, 0o600);
  } finally {
    database.close();
  }
}
