import type { Database } from '@/lib/database/database';

export type SqlValue = string | number | null | Buffer;

/** A test for the values of a bound JSON array. */
export const AMONG = 'IN (SELECT value FROM json_each(?))';

/** Runs SQL with bound values. Each text is prepared once, since the driver frees none by itself. */
export class Statements {
  private readonly prepared = new Map<string, ReturnType<Database['prepare']>>();

  constructor(readonly database: Database) {}

  run(sql: string, ...values: SqlValue[]): { changes: number; lastInsertRowid: number | bigint } {
    return this.statementOf(sql).run(values);
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.statementOf(sql).all(values) as Row[];
  }

  private statementOf(sql: string): ReturnType<Database['prepare']> {
    if (!this.prepared.has(sql)) this.prepared.set(sql, this.database.prepare(sql));
    return this.prepared.get(sql)!;
  }
}
