import { brotliDecompressSync } from 'node:zlib';
import type { FieldChange } from '@/lib/api/changes';
import type { Database } from '@/lib/database/database';
import { atomically } from '@/lib/database/transaction';
import { redactAt, redactObject } from '@/lib/history/redact/objects';
import { HIDDEN } from '@/lib/history/redact/text';
import { parseLosslessJson, stringifyLosslessJson } from '@/lib/kube/json';
import { ORDER_STEP, stepsOf, valueAtSteps, type Step } from '@/lib/kube/leaf-changes';
import { compressed } from './entries';
import { Statements } from './statements';

const ENTRIES_AT_ONCE = 1000;

interface Stored {
  id: number;
  kind: string;
  fields: string;
  object: ArrayBuffer | null;
}

/**
 * Redacts every stored entry by today's rules, and leaves no earlier bytes in the file. Doing it
 * twice changes nothing, so a run that was interrupted can simply begin again.
 */
export function redactStored(database: Database): void {
  const sql = new Statements(database);
  const page = `SELECT id, kind, fields, object FROM entries JOIN details USING (id)
    WHERE id > ? ORDER BY id LIMIT ${ENTRIES_AT_ONCE}`;
  for (let rows = sql.all<Stored>(page, 0); rows.length > 0;) {
    atomically(database, () => rows.forEach((row) => redactEntry(sql, row)));
    rows = sql.all<Stored>(page, rows.at(-1)!.id);
  }
  database.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
}

function redactEntry(sql: Statements, { id, kind, fields, object }: Stored): void {
  const changes = JSON.parse(fields) as FieldChange[];
  const before = redactSide(kind, changes, 'before');
  const after = redactSide(kind, changes, 'after');
  const safeFields = JSON.stringify(
    changes.map(({ path }, index) => ({ path, before: before[index], after: after[index] })),
  );
  if (safeFields !== fields) sql.run('UPDATE details SET fields = ? WHERE id = ?', safeFields, id);
  if (!object) return;
  const json = brotliDecompressSync(object).toString();
  const safeJson = stringifyLosslessJson(redactObject(kind, parseLosslessJson(json)));
  if (safeJson !== json)
    sql.run('UPDATE details SET object = ? WHERE id = ?', compressed(safeJson), id);
}

/** The values are put back in their places first, so that each is judged by its neighbours. */
function redactSide(kind: string, changes: FieldChange[], side: 'before' | 'after'): unknown[] {
  const object = {};
  const leaves = changes.map((change) => ({ steps: stepsOf(change.path), value: change[side] }));
  const isValue = ({ steps, value }: (typeof leaves)[number]): boolean =>
    value !== null && typeof value !== 'object' && steps.at(-1) !== ORDER_STEP;
  for (const { steps, value } of leaves.filter(isValue)) place(object, steps, value);
  return leaves.map((leaf) => {
    if (!isValue(leaf)) return leaf.value;
    if (mayFollowPasswordFlag(object, leaf.steps)) return HIDDEN;
    return redactAt(kind, object, leaf.steps) ?? HIDDEN;
  });
}

function place(parent: object, [step, ...rest]: Step[], value: unknown): void {
  if (step === undefined) return;
  const known = valueAtSteps(parent, [step]);
  const empty = typeof rest[0] === 'string' ? {} : [];
  const child = rest.length === 0 ? value : typeof known === 'object' && known ? known : empty;
  if (typeof step !== 'object') {
    Object.defineProperty(parent, step, { value: child, enumerable: true, configurable: true });
  } else if (child !== known && Array.isArray(parent)) {
    parent.push(Object.assign(child as object, { name: step.name }));
  }
  if (rest.length > 0) place(child as object, rest, value);
}

/** An entry has only what changed, so the flag before an argument is mostly unknown. */
function mayFollowPasswordFlag(object: object, steps: Step[]): boolean {
  const [list, index] = steps.slice(-2);
  if ((list !== 'args' && list !== 'command') || typeof index !== 'number' || index === 0)
    return false;
  if (valueAtSteps(object, [...steps.slice(0, -1), index - 1]) !== undefined) return false;
  const word = String(valueAtSteps(object, steps));
  const isPlain = /^-|[\s/:=.,]|^v?\d+[a-zA-Z]{0,2}$|^[a-z_-]+$|^[A-Z_-]+$/.test(word);
  return word.length >= 6 && !isPlain;
}
