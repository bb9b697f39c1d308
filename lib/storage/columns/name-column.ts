import { resized, type Writer } from './column';
import type { PackedText } from './packed';
import { sign, SIGNATURE_WORDS } from './signatures';
import { TextColumn } from './text-column';

/** Text that is searched at every keystroke, with a signature beside each value. */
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
      sign(packed.bytes, packed.bounds[index]!, packed.bounds[index + 1]!, this.signatures, at);
    };
  }
}
