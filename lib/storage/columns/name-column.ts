import { resized, type Writer } from './column';
import type { PackedText } from './packed';
import { TextColumn } from './text-column';

/** 128 bits, of which a pod's name sets about a fifth. */
export const SIGNATURE_WORDS = 4;

/**
 * Sets one bit for each pair of neighbouring bytes, whatever their letter case. A text can contain
 * another only if it has all of the other's bits.
 */
export function sign(
  bytes: Uint8Array,
  from: number,
  to: number,
  signature: Int32Array,
  at: number,
): void {
  for (let index = from + 1; index < to; index++) {
    const pair = ((bytes[index - 1]! | 0x20) << 8) | bytes[index]! | 0x20;
    const bit = Math.imul(pair, 0x9e3779b1) >>> 25;
    signature[at + (bit >> 5)]! |= 1 << bit;
  }
}

/**
 * Text that is searched at every keystroke. A signature beside each value rules out nearly every
 * row in a few instructions, where reading its text would take twenty times as long.
 */
export class NameColumn extends TextColumn {
  signatures = new Int32Array(0);

  override get slotBytes(): number {
    return super.slotBytes + this.signatures.byteLength;
  }

  override resize(capacity: number): void {
    super.resize(capacity);
    this.signatures = resized(this.signatures, capacity * SIGNATURE_WORDS);
  }

  override move(from: number, to: number): void {
    super.move(from, to);
    const start = from * SIGNATURE_WORDS;
    this.signatures.copyWithin(to * SIGNATURE_WORDS, start, start + SIGNATURE_WORDS);
  }

  override writer(packed: PackedText): Writer {
    const write = super.writer(packed);
    return (slot, index) => {
      const at = slot * SIGNATURE_WORDS;
      write(slot, index);
      for (let word = 0; word < SIGNATURE_WORDS; word++) this.signatures[at + word] = 0;
      sign(packed.bytes, packed.bounds[index]!, packed.bounds[index + 1]!, this.signatures, at);
    };
  }
}
