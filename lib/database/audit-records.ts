import type { AuditEntry, AuditLog, AuditRequest } from '@/lib/api/features/audit';
import type { KindInfo } from '@/lib/api/features/fleet';
import { withoutSync, type Database } from './database';
import { atomically } from './transaction';

/**
 * The limit applies to writes and to reveals separately, so that reveals cannot push out the
 * writes.
 */
const ENTRIES_KEPT = 100_000;
const PRUNE_EVERY = 1000;

const FIELDS = [
  'at',
  'user',
  'via',
  'action',
  'cluster',
  'kind',
  'namespace',
  'name',
  'detail',
  'outcome',
  'message',
] as const;

const OF_TYPE = { write: "action != 'reveal'", reveal: "action = 'reveal'" };

/** The fields, and the forms in which the page shows some of them. */
const SEARCHED = [
  ...FIELDS,
  "namespace || '/' || iif(name = '', '*', name)",
  "iif(via = 'k8s', '/k8s', '')",
  "iif(outcome = 'unknown', 'outcome', '')",
].join(" || ' ' || ");

/** An entry has its kind's id, and the page shows the kind's name. */
export type KindName = Pick<KindInfo, 'id' | 'kind'>;

/** The audit log's table. An entry is on disk when `add` returns. */
export class AuditRecords {
  constructor(
    private readonly database: Database,
    private readonly kept = ENTRIES_KEPT,
  ) {}

  /** Adds all of them or none, with one sync of the disk, and returns their ids. */
  add(entries: Omit<AuditEntry, 'id'>[]): number[] {
    const insert = this.database.prepare(
      `INSERT INTO audit (${FIELDS.join()}) VALUES (${FIELDS.map(() => '?').join()})`,
    );
    return atomically(this.database, () =>
      entries.map((entry) => {
        const id = Number(insert.run(FIELDS.map((field) => entry[field])).lastInsertRowid);
        if (id % Math.min(PRUNE_EVERY, this.kept) === 0) this.prune();
        return id;
      }),
    );
  }

  /** It does not wait for the disk. After a power cut the outcome may be `unknown`, as after any crash. */
  settle(id: number, outcome: AuditEntry['outcome'], message: string, detail: string): void {
    withoutSync(this.database, () =>
      this.database
        .prepare('UPDATE audit SET outcome = ?, message = ?, detail = ? WHERE id = ?')
        .run(outcome, message, detail, id),
    );
  }

  /** With `user`, only that user's entries. */
  find(request: AuditRequest, kinds: KindName[], user?: string): AuditLog {
    const conditions = [request.type ? OF_TYPE[request.type] : 'true'];
    const values: string[] = [];
    const require = (condition: string, value: string): void => {
      conditions.push(condition);
      values.push(value);
    };
    if (user !== undefined) require('user = ?', user);
    for (const field of ['cluster', 'namespace'] as const) {
      if (request[field].length === 0) continue;
      require(`${field} IN (SELECT value FROM json_each(?))`, JSON.stringify(request[field]));
    }
    const words = request.text.split(/\s+/).filter(Boolean);
    if (words.length > 0) {
      const idsOf = (word: string): string[] =>
        kinds
          .filter(({ kind }) => kind.toLowerCase().includes(word.toLowerCase()))
          .map(({ id }) => id);
      const lacksOne = `SELECT 1 FROM json_each(?) WHERE instr(lower(${SEARCHED}), lower(key)) = 0
        AND instr(value, json_quote(kind)) = 0`;
      const idsByWord = Object.fromEntries(words.map((word) => [word, idsOf(word)]));
      require(`NOT EXISTS (${lacksOne})`, JSON.stringify(idsByWord));
    }

    const from = `FROM audit WHERE ${conditions.join(' AND ')}`;
    const page = `SELECT * ${from} ORDER BY at DESC, id DESC LIMIT ${request.limit} OFFSET ${request.offset}`;
    const [counted] = this.database.prepare(`SELECT count(*) AS total ${from}`).all(values);
    const items = this.database.prepare(page).all(values) as AuditEntry[];
    return { items, total: (counted as { total: number }).total };
  }

  private prune(): void {
    for (const type of Object.values(OF_TYPE)) {
      const newestToGo = `SELECT id FROM audit WHERE ${type} ORDER BY id DESC LIMIT 1 OFFSET ${this.kept}`;
      this.database.exec(`DELETE FROM audit WHERE ${type} AND id <= (${newestToGo})`);
    }
  }
}
