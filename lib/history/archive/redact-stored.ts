import { brotliDecompressSync } from 'node:zlib';
import type { FieldChange } from '@/lib/api/features/changes';
import type { Database } from '@/lib/database/database';
import { atomically } from '@/lib/database/transaction';
import { redactAt, redactObject } from '@/lib/history/redact/objects';
import { ORDER_STEP, stepsOf, valueAtSteps, type Step } from '@/lib/kube/diff/leaf-changes';
import { parseLosslessJson, stringifyLosslessJson } from '@/lib/kube/json';
import { HIDDEN } from '@/lib/kube/secrets/secret';
import { compressed } from './entries';
import { Statements } from './statements';
import { StoredArguments } from './stored-arguments';

const ENTRIES_AT_ONCE = 1000;

interface Stored {
  id: number;
  cluster: string;
  kind: string;
  namespace: string;
  name: string;
  fields: string;
  object: ArrayBuffer | null;
}

/**
 * Redacts every stored entry by today's rules, and leaves no earlier bytes in the file. Doing it
 * twice changes nothing, so a run that was interrupted can simply begin again.
 */
export function redactStored(database: Database): void {
  const sql = new Statements(database);
  const known = new StoredArguments();
  // Whole objects come first, since they show which arguments of the other entries are harmless.
  forEachEntry(sql, 'object IS NOT NULL', (entry) => redactDeleted(sql, entry, known));
  forEachEntry(sql, "fields <> '[]'", (entry) => redactFields(sql, entry, known));
  database.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
}

function forEachEntry(sql: Statements, condition: string, visit: (entry: Stored) => void): void {
  const page = `SELECT id, cluster, kind, namespace, name, fields, object
    FROM entries JOIN details USING (id)
    WHERE id > ? AND ${condition} ORDER BY id LIMIT ${ENTRIES_AT_ONCE}`;
  for (let rows = sql.all<Stored>(page, 0); rows.length > 0;) {
    atomically(sql.database, () => rows.forEach(visit));
    rows = sql.all<Stored>(page, rows.at(-1)!.id);
  }
}

function redactDeleted(sql: Statements, entry: Stored, known: StoredArguments): void {
  const json = brotliDecompressSync(entry.object!).toString();
  const safe = redactObject(entry.kind, parseLosslessJson(json));
  known.noteHarmless(entry, safe);
  const safeJson = stringifyLosslessJson(safe);
  if (safeJson !== json)
    sql.run('UPDATE details SET object = ? WHERE id = ?', compressed(safeJson), entry.id);
}

function redactFields(sql: Statements, entry: Stored, known: StoredArguments): void {
  const changes = JSON.parse(entry.fields) as FieldChange[];
  const before = redactSide(entry, changes, 'before', known);
  const after = redactSide(entry, changes, 'after', known);
  const safe = JSON.stringify(
    changes.map(({ path }, index) => ({ path, before: before[index], after: after[index] })),
  );
  if (safe !== entry.fields) sql.run('UPDATE details SET fields = ? WHERE id = ?', safe, entry.id);
}

/**
 * The values are put back in their places first, so that each is redacted with its neighbours in
 * view.
 */
function redactSide(
  entry: Stored,
  changes: FieldChange[],
  side: 'before' | 'after',
  known: StoredArguments,
): unknown[] {
  const object = {};
  const leaves = changes.map((change) => ({ steps: stepsOf(change.path), value: change[side] }));
  const isValue = ({ steps, value }: (typeof leaves)[number]): boolean =>
    value !== null && typeof value !== 'object' && steps.at(-1) !== ORDER_STEP;
  for (const { steps, value } of leaves.filter(isValue)) place(object, steps, value);
  return leaves.map((leaf) => {
    if (!isValue(leaf)) return leaf.value;
    if (known.mayBePassword(entry, object, leaf.steps)) return HIDDEN;
    return redactAt(entry.kind, object, leaf.steps) ?? HIDDEN;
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
