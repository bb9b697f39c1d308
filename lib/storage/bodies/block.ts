import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { free } from '@/lib/async/garbage';
import { groupByKey } from '@/lib/kube/group-by';

/** The JSON of several objects, compressed together because neighbours are nearly alike. */
export interface Block {
  bytes: Uint8Array;
  count: number;
  /** The size of its bodies before compression. */
  rawSize: number;
}

/**
 * Where one object's JSON is. A block's content never changes, so this stays valid for as long as
 * it is held.
 */
export interface Body {
  block: Block;
  place: number;
}

/**
 * Reading one body unpacks its whole block. These two limits keep that to a fraction of a
 * millisecond.
 */
export const BODIES_PER_BLOCK = 32;
export const RAW_BYTES_PER_BLOCK = 512 * 1024;

/**
 * A body of this size has little in common with its neighbours in a list, and much with the object
 * of the same name in other clusters, as a CRD has. It gets a block of its own until it joins those.
 */
const LARGE_BODY_BYTES = 48 * 1024;

/** How a writer fills and compresses its blocks. */
const PACKINGS = {
  neighbours: { rawBytes: RAW_BYTES_PER_BLOCK, aloneFrom: LARGE_BODY_BYTES, quality: 1 },
  // The quickest quality finds no repeat that lies more than 256 KiB back.
  namesakes: { rawBytes: 2 * RAW_BYTES_PER_BLOCK, aloneFrom: Infinity, quality: 2 },
};

export type Packing = keyof typeof PACKINGS;

const LENGTH_BYTES = 4;

/** Room for a block of neighbours, whose last body may overshoot the limit. */
const BUFFER_BYTES = RAW_BYTES_PER_BLOCK + LARGE_BODY_BYTES + BODIES_PER_BLOCK * LENGTH_BYTES;
const MOST_SPARE_BUFFERS = 8;
const spareBuffers: Buffer[] = [];

/**
 * Fills blocks with bodies, in order. It copies each at once: holding on to it would keep the chunk
 * that it came in alive for so long that only a full garbage collection would free that.
 */
export class BlockWriter {
  private blocks: Block[] = [];
  private raw: Buffer | undefined;
  private count = 0;
  private rawSize = 0;

  constructor(private readonly packing: Packing = 'neighbours') {}

  add(body: Uint8Array): void {
    const { rawBytes, aloneFrom } = PACKINGS[this.packing];
    const isAlone = body.length >= aloneFrom;
    if (isAlone) this.seal();
    const start = this.length;
    const raw = this.bufferFor(start + LENGTH_BYTES + body.length);
    raw.set(body, raw.writeUInt32LE(body.length, start));
    this.rawSize += body.length;
    if (++this.count >= BODIES_PER_BLOCK || isAlone || this.rawSize >= rawBytes) this.seal();
  }

  /** Returns every block so far, and empties the writer. */
  finish(): Block[] {
    this.seal();
    return this.blocks.splice(0);
  }

  private get length(): number {
    return this.rawSize + this.count * LENGTH_BYTES;
  }

  private bufferFor(length: number): Buffer {
    this.raw ??= spareBuffers.pop() ?? Buffer.allocUnsafeSlow(BUFFER_BYTES);
    if (length > this.raw.length) {
      const larger = Buffer.allocUnsafeSlow(length + BUFFER_BYTES);
      this.raw.copy(larger, 0, 0, this.length);
      giveBack(this.raw);
      this.raw = larger;
    }
    return this.raw;
  }

  private seal(): void {
    const { raw, count, rawSize } = this;
    if (!raw) return;
    const params = { [constants.BROTLI_PARAM_QUALITY]: PACKINGS[this.packing].quality };
    const compressed = brotliCompressSync(raw.subarray(0, this.length), { params });
    // zlib's result is a view of a larger buffer, which a copy lets go.
    this.blocks.push({ bytes: new Uint8Array(compressed), count, rawSize });
    giveBack(raw);
    this.raw = undefined;
    this.count = this.rawSize = 0;
  }
}

function giveBack(buffer: Buffer): void {
  if (buffer.length === BUFFER_BYTES && spareBuffers.length < MOST_SPARE_BUFFERS)
    spareBuffers.push(buffer);
}

/** The bodies of a block, as views of one new buffer, which the caller should `free`. */
export function unpackBlock({ bytes, count, rawSize }: Block): Buffer[] {
  const chunkSize = Math.max(rawSize + count * LENGTH_BYTES + 1, constants.Z_MIN_CHUNK);
  const raw = brotliDecompressSync(bytes, { chunkSize });
  const bodies: Buffer[] = [];
  for (let at = 0; at < raw.length;) {
    const start = at + LENGTH_BYTES;
    at = start + raw.readUInt32LE(at);
    bodies.push(raw.subarray(start, at));
  }
  return bodies;
}

export function isSameBody(one: Body, other: Body): boolean {
  return one.block === other.block && one.place === other.place;
}

export function readBody(body: Body): string {
  return readBodies([body])[0]!;
}

/** The JSON of each body. Each block is unpacked once. */
export function readBodies(bodies: Body[]): string[] {
  const texts = new Array<string>(bodies.length);
  for (const [block, indexes] of groupByKey(bodies.keys(), (index) => bodies[index]!.block)) {
    const unpacked = unpackBlock(block);
    for (const index of indexes) texts[index] = unpacked[bodies[index]!.place]!.toString();
    free(unpacked[0]!);
  }
  return texts;
}

/** The buffers to transfer, so that the blocks move to another thread without a copy. */
export function buffersOf(blocks: Block[]): ArrayBuffer[] {
  return blocks.map(({ bytes }) => bytes.buffer as ArrayBuffer);
}

/**
 * Copies the bodies for another thread. Sending a block as it is would send the whole slab that it
 * lies in.
 */
export function copiedOut(bodies: Body[]): Body[] {
  const copies = new Map<Block, Block>();
  return bodies.map(({ block, place }) => {
    if (!copies.has(block)) copies.set(block, { ...block, bytes: new Uint8Array(block.bytes) });
    return { block: copies.get(block)!, place };
  });
}

/** Each body of these blocks, in the order in which they were written. */
export function bodiesOf(blocks: Block[]): Body[] {
  return blocks.flatMap((block) =>
    Array.from({ length: block.count }, (_, place) => ({ block, place })),
  );
}

/** New, full blocks that hold just these bodies, in this order. */
export function repack(bodies: Body[], packing?: Packing): Block[] {
  const writer = new BlockWriter(packing);
  const unpacked = new Map<Block, Buffer[]>();
  for (const { block, place } of bodies) {
    if (!unpacked.has(block)) unpacked.set(block, unpackBlock(block));
    writer.add(unpacked.get(block)![place]!);
  }
  for (const [first] of unpacked.values()) free(first!);
  return writer.finish();
}

export function isOfLargeBodies({ rawSize, count }: Block): boolean {
  return rawSize >= count * LARGE_BODY_BYTES;
}

export function isLargeAndAlone(block: Block | undefined): boolean {
  return block?.count === 1 && isOfLargeBodies(block);
}
