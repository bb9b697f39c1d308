import { LRUCache } from 'lru-cache';
import { parseLosslessJson } from '@/lib/kube/json';
import type { LiveReader } from '@/lib/query/reader';
import { readBody } from '@/lib/storage/bodies/block';

const MOST_OBJECTS = 128;
const MOST_CHARACTERS = 2_000_000;
/** Long enough to type one path. */
const KEPT_MS = 15_000;
const MOST_SAMPLES = 4;

/** Steps of this share never repeat a pattern, and any first few of them are evenly spread. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** Parsed objects from all over a reader's rows. Only readers that see the same rows share them. */
export class ObjectSamples {
  private readonly samples = new LRUCache<string, unknown[]>({
    max: MOST_SAMPLES,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  of(reader: LiveReader): unknown[] {
    const slots = reader.select();
    // A sample is taken again when the rows have doubled, as they do during a first list.
    const size = slots.length > MOST_OBJECTS ? Math.ceil(Math.log2(slots.length)) : undefined;
    const state = size ?? [reader.objectLog.epoch, reader.objectLog.latest, slots.length];
    const key = JSON.stringify([reader.kind.id, reader.key, state]);
    const objects = this.samples.get(key) ?? sampleOf(reader, slots);
    if (!this.samples.has(key)) this.samples.set(key, objects);
    return objects;
  }
}

function sampleOf(reader: LiveReader, slots: Uint32Array): unknown[] {
  const spread = (_: unknown, index: number): number =>
    slots[Math.floor(((index * GOLDEN_RATIO) % 1) * slots.length)]!;
  const chosen =
    slots.length > MOST_OBJECTS ? new Set(Array.from({ length: MOST_OBJECTS }, spread)) : slots;
  const objects: unknown[] = [];
  let characters = 0;
  for (const slot of chosen) {
    const text = readBody(reader.body(slot));
    objects.push(parseLosslessJson(text));
    characters += text.length;
    if (characters > MOST_CHARACTERS) break;
  }
  return objects;
}
