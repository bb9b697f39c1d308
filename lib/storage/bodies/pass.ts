import type { Body } from './block';

/** About what the thread evaluates in one time slice. */
const MOST_ROWS = 512;

/** The most compressed bytes in a batch, all of which are copied to the thread. */
const MOST_BYTES = 2 * 1024 * 1024;

type SlotTest = (slot: number) => boolean;

/** Rows on their way to another thread. */
export interface BodyBatch {
  slots: number[];
  bodies: Body[];
}

/**
 * Goes once through the rows that were wanted at its start, a block at a time. Changes scatter
 * neighbouring slots over blocks, so in slot order each row would cost the unpacking of a block.
 */
export class Pass {
  private at = 0;
  private batchSize = MOST_ROWS;

  constructor(
    /** The slots, with those of one block next to each other. */
    private readonly order: Uint32Array,
    private readonly bodyOf: (slot: number) => Body,
    /** Which of several threads works on it. */
    readonly thread = 0,
  ) {}

  /** The next slot that is still wanted. */
  first(isWanted: SlotTest): number | undefined {
    while (this.at < this.order.length && !isWanted(this.order[this.at]!)) this.at++;
    return this.order[this.at];
  }

  /** The next rows that are still wanted. It returns them again until `advance` is called. */
  batch(isWanted: SlotTest): BodyBatch {
    const batch: BodyBatch = { slots: [], bodies: [] };
    let bytes = 0;
    for (const slot of this.order.subarray(this.at)) {
      if (!isWanted(slot)) continue;
      const body = this.bodyOf(slot);
      if (body.block !== batch.bodies.at(-1)?.block) bytes += body.block.bytes.length;
      batch.bodies.push(body);
      if (batch.slots.push(slot) >= this.batchSize || bytes > MOST_BYTES) break;
    }
    return batch;
  }

  /** Moves past the first `done` rows of a batch. */
  advance({ slots }: BodyBatch, done: number): void {
    this.at = this.order.indexOf(slots[done - 1]!, this.at) + 1;
    // A slow script gets through few rows in a time slice, and the rest would be sent for nothing.
    this.batchSize = Math.min(MOST_ROWS, 2 * done + 8);
  }
}
