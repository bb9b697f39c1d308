import type { Block } from './block';

const SLAB_BYTES = 1024 * 1024;

/** A slab that is less full than this has its blocks moved out, so that it can be given back. */
const SPARSE = 0.8;

interface Slab {
  buffer: ArrayBuffer;
  used: number;
  liveBytes: number;
  blocks: Set<Block>;
}

/**
 * Keeps the bytes of blocks in memory that goes back to the system the moment it is free. Small
 * buffers come from malloc, which keeps whatever is freed between two that are still in use, so a
 * removed cluster would free nothing and churn would fragment without end. A resizable ArrayBuffer
 * is mapped by itself, and shrinking it unmaps its pages without waiting for the garbage collector.
 */
export class Slabs {
  /** The size of the blocks that are held. */
  liveBytes = 0;
  private readonly slabOf = new Map<ArrayBufferLike, Slab>();
  private head: Slab | undefined;

  /** Moves the block's bytes in. Whoever holds the block finds them through it, as before. */
  adopt(block: Block): void {
    const { length } = block.bytes;
    if (!this.head || this.head.used + length > this.head.buffer.byteLength) {
      const size = Math.max(SLAB_BYTES, length);
      const buffer = new ArrayBuffer(size, { maxByteLength: size });
      this.head = { buffer, used: 0, liveBytes: 0, blocks: new Set() };
      this.slabOf.set(buffer, this.head);
    }
    const slab = this.head;
    const bytes = new Uint8Array(slab.buffer, slab.used, length);
    bytes.set(block.bytes);
    block.bytes = bytes;
    slab.blocks.add(block);
    slab.used += length;
    slab.liveBytes += length;
    this.liveBytes += length;
  }

  /** The block gets a copy of its own, since the event log may still refer to it. */
  release(block: Block): void {
    const slab = this.slabOf.get(block.bytes.buffer)!;
    block.bytes = new Uint8Array(block.bytes);
    slab.blocks.delete(block);
    slab.liveBytes -= block.bytes.length;
    this.liveBytes -= block.bytes.length;
    if (slab.blocks.size === 0) this.unmap(slab);
  }

  /** Empties up to `most` sparse slabs, and returns whether there may be more. */
  gather(most: number): boolean {
    const sparse = [...this.slabOf.values()]
      .filter((slab) => slab !== this.head && slab.liveBytes < slab.used * SPARSE)
      .slice(0, most);
    for (const slab of sparse) {
      for (const block of slab.blocks) this.adopt(block);
      this.liveBytes -= slab.liveBytes;
      this.unmap(slab);
    }
    return sparse.length === most;
  }

  private unmap(slab: Slab): void {
    this.slabOf.delete(slab.buffer);
    if (this.head === slab) this.head = undefined;
    slab.buffer.resize(0);
  }
}
