import type { ObjectIdentity } from '@/lib/kube/reference';
import { resized } from './columns/column';

export const NO_SLOT = -1;

const FNV_PRIME = 16777619;

/** Differs between runs, so that nobody can prepare names that collide. */
const SEED = (Math.random() * 2 ** 32) | 0;

/**
 * Finds a row's slot by its identity: open addressing with linear probing. It holds no strings,
 * where a Map would hold a key of a hundred bytes for each row.
 */
export class SlotIndex {
  /** A slot plus one, or zero. Never more than half full. */
  private buckets = new Uint32Array(16);
  private hashes = new Int32Array(0);
  private size = 0;

  constructor(private readonly holds: (slot: number, identity: ObjectIdentity) => boolean) {}

  get bytes(): number {
    return this.buckets.byteLength + this.hashes.byteLength;
  }

  move(from: number, to: number): void {
    this.hashes[to] = this.hashes[from]!;
    this.buckets[this.bucketOf(from)] = to + 1;
  }

  resize(capacity: number): void {
    this.hashes = resized(this.hashes, capacity);
  }

  find(identity: ObjectIdentity): number {
    const hash = hashOf(identity);
    const mask = this.buckets.length - 1;
    for (let at = hash & mask; this.buckets[at] !== 0; at = (at + 1) & mask) {
      const slot = this.buckets[at]! - 1;
      if (this.hashes[slot] === hash && this.holds(slot, identity)) return slot;
    }
    return NO_SLOT;
  }

  add(identity: ObjectIdentity, slot: number): void {
    if (++this.size * 2 > this.buckets.length) {
      const old = this.buckets;
      this.buckets = new Uint32Array(old.length * 2);
      for (let at = 0; at < old.length; at++) if (old[at] !== 0) this.place(old[at]! - 1);
    }
    this.hashes[slot] = hashOf(identity);
    this.place(slot);
  }

  /** Moves later entries of the run back into the gap, so no tombstones build up. */
  remove(slot: number): void {
    const { buckets, hashes } = this;
    const mask = buckets.length - 1;
    let gap = this.bucketOf(slot);
    for (let at = (gap + 1) & mask; buckets[at] !== 0; at = (at + 1) & mask) {
      const home = hashes[buckets[at]! - 1]! & mask;
      if (((at - home) & mask) < ((at - gap) & mask)) continue;
      buckets[gap] = buckets[at]!;
      gap = at;
    }
    buckets[gap] = 0;
    this.size--;
  }

  private bucketOf(slot: number): number {
    const mask = this.buckets.length - 1;
    let at = this.hashes[slot]! & mask;
    while (this.buckets[at] !== slot + 1) at = (at + 1) & mask;
    return at;
  }

  private place(slot: number): void {
    const mask = this.buckets.length - 1;
    let at = this.hashes[slot]! & mask;
    while (this.buckets[at] !== 0) at = (at + 1) & mask;
    this.buckets[at] = slot + 1;
  }
}

function hashOf({ cluster, namespace, name }: ObjectIdentity): number {
  const hash = mix(mix(mix(SEED, cluster), namespace), name);
  return hash ^ (hash >>> 15);
}

function mix(hash: number, text: string): number {
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), FNV_PRIME);
  return Math.imul(hash ^ (hash >>> 13), FNV_PRIME);
}
