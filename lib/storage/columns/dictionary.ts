import { resized } from './column';
import { SIGNATURE_WORDS, signText } from './signatures';

/** What the heap spends on a string and its entry in a Map, beside the characters, and its signature. */
const BYTES_PER_ENTRY = 96;

/** Gives each distinct value a small number for as long as a row uses it. Code 0 is no value. */
export class Dictionary {
  /** By code. A free code holds null. */
  readonly values: (string | null)[] = [null];
  /** By code. */
  signatures = new Int32Array(16 * SIGNATURE_WORDS);
  /** About how much memory the values take. */
  bytes = 0;
  /** How often a code has been given a value. */
  additions = 0;
  /** The sum of all codes' uses. */
  totalUses = 0;
  private readonly codes = new Map<string, number>();
  private uses = new Uint32Array(16);
  private readonly freeCodes: number[] = [];

  /** How many distinct values there are. */
  get size(): number {
    return this.codes.size;
  }

  /** How many rows have this code. */
  usesOf(code: number): number {
    return this.uses[code]!;
  }

  codeOf(value: string): number | undefined {
    return this.codes.get(value);
  }

  /**
   * Returns a function that takes one use of `values[index]` and gives its code. It looks each
   * value up once for a whole batch, and not at all if it has the `likely` code, as most of a changed row has.
   */
  acquirer(values: (string | null)[]): (index: number, likely: number) => number {
    const found = new Uint32Array(values.length);
    return (index, likely) => {
      const value = values[index]!;
      if (value === null) return 0;
      let code = found[index]!;
      // A code can be freed, and given to another value, in the middle of a batch.
      if (this.values[code] !== value)
        code = found[index] =
          this.values[likely] === value ? likely : (this.codeOf(value) ?? this.add(value));
      this.uses[code]!++;
      this.totalUses++;
      return code;
    };
  }

  release(code: number): void {
    if (code === 0) return;
    this.totalUses--;
    if (--this.uses[code]! > 0) return;
    this.bytes -= BYTES_PER_ENTRY + this.values[code]!.length;
    this.codes.delete(this.values[code]!);
    this.values[code] = null;
    this.freeCodes.push(code);
  }

  private add(value: string): number {
    const code = this.freeCodes.pop() ?? this.values.length;
    if (code >= this.uses.length) {
      this.uses = resized(this.uses, code * 2);
      this.signatures = resized(this.signatures, code * 2 * SIGNATURE_WORDS);
    }
    signText(value, this.signatures, code * SIGNATURE_WORDS);
    this.values[code] = value;
    this.additions++;
    this.codes.set(value, code);
    this.bytes += BYTES_PER_ENTRY + value.length;
    return code;
  }
}
