import type { Coverage } from '@/lib/api/coverage';
import type { Column } from '@/lib/api/window';
import type { ChangeSignal } from '@/lib/async/changes';
import type { RowBatch } from './row-batch';

/** A column that an enricher adds to a kind's table. Its id comes from its title. */
export interface AddedColumn extends Pick<Column, 'title' | 'type'> {
  /** The field of the row that holds its cells. */
  field: string;
}

/**
 * Fills fields of one kind's rows with values that are not read from the object at ingest, such as
 * the result of a Lua rule.
 *
 * A changed object's row is written whole, so `prepare` must put the enricher's fields into each
 * batch. When a value changes and the object does not, the enricher calls `KindStore.enrich`. That
 * reaches live tables, but not /k8s watches, controllers or history. An enricher whose fields only
 * some queries use has neither `columns` nor `qualify`, and offers them through a `KeyProvider`.
 */
export interface Enricher {
  /** Raised when `columns` or the result of `qualify` may have changed, so that live answers are read again. */
  readonly changes: ChangeSignal;
  /** It must be the same array for as long as the columns are the same. */
  readonly columns?: readonly AddedColumn[];
  /** Adds its fields to a batch that is about to be written. */
  prepare(batch: RowBatch): void;
  /**
   * A batch of watch events waits for this before `prepare`, so that a change and its values reach
   * the screen together. It must be over soon, and never reject.
   */
  prefetch?(batch: RowBatch): Promise<void> | undefined;
  /**
   * Returns the coverage, changed to say where its values are missing or out of date: it gives
   * those clusters a state, a reason and a message, and sets `complete` to match.
   */
  qualify?(coverage: Coverage): Coverage;
}
