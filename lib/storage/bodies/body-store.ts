import { resized } from '@/lib/storage/columns/column';
import {
  isLargeAndAlone,
  isOfLargeBodies,
  isSameBody,
  type Packing,
  BODIES_PER_BLOCK,
  RAW_BYTES_PER_BLOCK,
  bodiesOf,
  type Block,
  type Body,
} from './block';
import { Slabs } from './slabs';

/** Does the work of `repack` in another thread. */
export type Repacker = (bodies: Body[], packing?: Packing) => Promise<Block[]>;

/** A block that is less full than this is merged with others. */
const SPARSE = 0.5;

/**
 * Merging starts only when it frees this many blocks, so that a quiet kind is not repacked again
 * and again.
 */
const WORTHWHILE_BLOCKS = 4;

/** Bounds what one merge unpacks at a time. */
const RAW_BYTES_PER_MERGE = 32 * 1024 * 1024;

/**
 * A watch's block holds whatever changed at one time, so a list would unpack it again for each of its
 * bodies. One that is still in use after this many rounds of upkeep, which is a minute, is merged, however full it is.
 */
const ROUNDS_SCATTERED = 120;

const SLABS_PER_TURN = 8;

/** The whole JSON of each row, by slot. A block is dropped with the last body that is in use. */
export class BodyStore {
  private readonly slabs = new Slabs();
  /** By id. Id 0 is no block. */
  private readonly blocks: (Block | undefined)[] = [undefined];
  private readonly inUse: number[] = [0];
  private readonly ids = new Map<Block, number>();
  private readonly freeIds: number[] = [];
  /** The blocks from watches, and how many rounds each has left. */
  private readonly scattered = new Map<Block, number>();
  private blockOf = new Uint32Array(0);
  private placeOf = new Uint8Array(0);

  /** The compressed size of all blocks. */
  get bytes(): number {
    return this.slabs.liveBytes;
  }

  /** Adds each body's share of its block to the total of the owner that its slot has. */
  addShares(owners: Uint32Array, totals: Float64Array): void {
    const shares = Float64Array.from(this.blocks, (block, id) =>
      block ? block.bytes.length / this.inUse[id]! : 0,
    );
    const end = Math.min(owners.length, this.blockOf.length);
    for (let slot = 0; slot < end; slot++) totals[owners[slot]!]! += shares[this.blockOf[slot]!]!;
  }

  move(from: number, to: number): void {
    this.set(to, this.get(from));
    this.clear(from);
  }

  /** Gives some of the memory between blocks back, and says whether there is more. */
  gather(): boolean {
    return this.slabs.gather(SLABS_PER_TURN);
  }

  get(slot: number): Body {
    return { block: this.blocks[this.blockOf[slot]!]!, place: this.placeOf[slot]! };
  }

  /** The slots in use that pass the test, with those of one block side by side. */
  slotsByBlock(isWanted: (slot: number) => boolean): Uint32Array {
    const { blockOf } = this;
    const wanted: number[] = [];
    const starts = new Uint32Array(this.blocks.length + 1);
    for (let slot = 0; slot < blockOf.length; slot++) {
      if (blockOf[slot] === 0 || !isWanted(slot)) continue;
      wanted.push(slot);
      starts[blockOf[slot]! + 1]!++;
    }
    for (let id = 1; id < starts.length; id++) starts[id]! += starts[id - 1]!;
    const slots = new Uint32Array(wanted.length);
    for (const slot of wanted) slots[starts[blockOf[slot]!]!++] = slot;
    return slots;
  }

  set(slot: number, { block, place }: Body): void {
    if (slot >= this.blockOf.length) {
      this.blockOf = resized(this.blockOf, 2 * slot + 1);
      this.placeOf = resized(this.placeOf, this.blockOf.length);
    }
    const id = this.ids.get(block) ?? this.adopt(block);
    this.inUse[id]!++;
    this.clear(slot);
    this.blockOf[slot] = id;
    this.placeOf[slot] = place;
  }

  clear(slot: number): void {
    const id = this.blockOf[slot]!;
    this.blockOf[slot] = 0;
    if (id === 0 || --this.inUse[id]! > 0) return;
    const block = this.blocks[id]!;
    this.slabs.release(block);
    this.ids.delete(block);
    this.scattered.delete(block);
    this.blocks[id] = undefined;
    this.freeIds.push(id);
  }

  markScattered(blocks: Block[]): void {
    for (const block of blocks)
      if (block.count > 1 && this.ids.has(block)) this.scattered.set(block, ROUNDS_SCATTERED);
  }

  /** Whether further rounds of upkeep would merge blocks, even if nothing changes. */
  get hasScattered(): boolean {
    return [...this.scattered.values()].some((rounds) => rounds > 0);
  }

  countRound(): void {
    for (const [block, rounds] of this.scattered)
      this.scattered.set(block, Math.max(0, rounds - 1));
  }

  /**
   * Merges some sparse or scattered blocks, and says whether there were any. Changes leave dead bodies behind,
   * and watches make small blocks, which compress badly. Rows may change meanwhile.
   */
  async compact(repack: Repacker): Promise<boolean> {
    const slots = this.slotsToMerge();
    if (slots.length > 0) await this.rewrite(slots, repack);
    return slots.length > 0;
  }

  get hasLarge(): boolean {
    return this.blocks.some(isLargeAndAlone);
  }

  /** Whether the slot has a large body, which is alone in its block. */
  isLargeAndAlone(slot: number): boolean {
    return isLargeAndAlone(this.blocks[this.blockOf[slot]!]);
  }

  /** Puts these rows' bodies into new blocks, in this order, and returns those. Rows may change meanwhile. */
  async rewrite(slots: number[], repack: Repacker, packing?: Packing): Promise<Body[]> {
    const before = slots.map((slot) => this.get(slot));
    const after = bodiesOf(await repack(before, packing));
    slots.forEach((slot, index) => {
      if (isSameBody(this.get(slot), before[index]!)) this.set(slot, after[index]!);
    });
    return after;
  }

  /** In slot order, which puts siblings from the first list side by side again. */
  private slotsToMerge(): number[] {
    const chosen = new Uint8Array(this.blocks.length);
    let freed = 0;
    let rawSize = 0;
    for (let id = 1; id < this.blocks.length && rawSize < RAW_BYTES_PER_MERGE; id++) {
      const block = this.blocks[id];
      if (!block) continue;
      const size = Math.max(block.count / BODIES_PER_BLOCK, block.rawSize / RAW_BYTES_PER_BLOCK);
      const fullness =
        ((isOfLargeBodies(block) ? 1 : Math.min(size, 1)) * this.inUse[id]!) / block.count;
      const isScattered = this.scattered.get(block) === 0;
      if (fullness >= SPARSE && !isScattered) continue;
      chosen[id] = 1;
      freed += isScattered ? 1 : 1 - fullness;
      rawSize += block.rawSize;
    }
    const slots: number[] = [];
    if (freed < WORTHWHILE_BLOCKS) return slots;
    for (let slot = 0; slot < this.blockOf.length; slot++) {
      if (chosen[this.blockOf[slot]!]) slots.push(slot);
    }
    return slots;
  }

  private adopt(block: Block): number {
    const id = this.freeIds.pop() ?? this.blocks.length;
    this.blocks[id] = block;
    this.inUse[id] = 0;
    this.ids.set(block, id);
    this.slabs.adopt(block);
    return id;
  }
}
