import { createHash } from 'node:crypto';

/** The characters of Kubernetes' generated names: no vowels, so that they spell no words. */
const NAME_CHARACTERS = 'bcdfghjklmnpqrstvwxz2456789';

/** 64 hex digits that depend on the parts alone. */
export function digest(...parts: (string | number)[]): string {
  return createHash('sha256').update(parts.join('\n')).digest('hex');
}

export function uidFrom(...parts: (string | number)[]): string {
  return digest(...parts).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-a$4-$5');
}

/** Up to 32 characters for the end of a generated name. */
export function suffixFrom(length: number, ...parts: (string | number)[]): string {
  const bytes = Buffer.from(digest(...parts), 'hex').subarray(0, length);
  return Array.from(bytes, (byte) => NAME_CHARACTERS[byte % NAME_CHARACTERS.length]).join('');
}

/** The item at an index that wraps around. */
export function cyclic<Item>(items: readonly Item[], index: number): Item {
  const item = items[index % items.length];
  if (item === undefined) throw new Error('There is nothing to choose from.');
  return item;
}

/** The same seed gives the same sequence. */
export class Random {
  private draws = 0;

  constructor(private readonly seed: string) {}

  /** Both ends are included. */
  between(low: number, high: number): number {
    const drawn = Number.parseInt(digest(this.seed, this.draws++).slice(0, 12), 16);
    return low + (drawn % (high - low + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return cyclic(items, this.between(0, items.length - 1));
  }

  suffix(length: number): string {
    return suffixFrom(length, this.seed, this.draws++);
  }
}
