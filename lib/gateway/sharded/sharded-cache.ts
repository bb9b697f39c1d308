import type { Caller } from '@/lib/access/caller';
import type { Fleet } from '@/lib/cache/fleet';
import type { Cache, Echo, Page, PageOptions, WatchOptions } from '@/lib/gateway/reads/cache';
import type { OwnCache } from '@/lib/gateway/reads/own-cache';
import { NOT_ALL_CACHED, type Reading, type Subject } from '@/lib/gateway/reads/reading';
import { parseVersion, type Position } from '@/lib/gateway/wire/resource-version';
import type { ScatterGather } from '@/lib/scatter/scatter-gather';
import { errorsIn, completenessOf } from './completeness';
import { mergedPage } from './page';
import { registerParts, unlessRefused, type Parts } from './parts';
import { positionOf, versionsOf } from './vector';
import { MergedWatch } from './watch';

/** The shards' caches as one. Its versions are vectors, which any replica can go on from. */
export class ShardedCache implements Cache {
  private readonly parts: Parts;

  constructor(
    fleet: Fleet,
    own: OwnCache,
    private readonly shards: ScatterGather,
  ) {
    this.parts = registerParts(fleet, own, shards);
  }

  async hasAllShards(subject: Subject, caller: Caller): Promise<boolean> {
    const results = await this.parts.position({ subject, version: '' }, caller);
    const { clusters } = results.map(unlessRefused).cover((part) => part.standing.coverage);
    const isShort = clusters.some(({ state }) => NOT_ALL_CACHED.includes(state));
    return !isShort && errorsIn(results, [subject.cluster!]).length === 0;
  }

  async find(reading: Reading, version: string): ReturnType<Cache['find']> {
    const results = (await this.parts.find(this.at(reading, version), reading.caller)).map(
      unlessRefused,
    );
    const found = results.parts.flatMap((part) => part.found);
    return { found, completeness: completenessOf(reading, results) };
  }

  page(reading: Reading, options: PageOptions, signal: AbortSignal): Promise<Page> {
    return mergedPage(this.parts, this.shards.share, reading, options, signal);
  }

  async position(reading: Reading, version: string): ReturnType<Cache['position']> {
    const asked = await this.parts.position(this.at(reading, version), reading.caller);
    const results = asked.map(unlessRefused);
    const present = positionOf(results.byShard.map((_, shard) => results.partOf(shard)?.position));
    return {
      position: parseVersion(version) ?? present,
      completeness: completenessOf(reading, results),
    };
  }

  watch(reading: Reading, options: WatchOptions, signal: AbortSignal): ReturnType<Cache['watch']> {
    return new MergedWatch(this.parts, this.shards, reading, options, signal).changes();
  }

  async echo(echo: Echo, caller: Caller): Promise<Position | undefined> {
    return (await this.parts.echo(echo, caller)).parts.find((part) => part !== null);
  }

  private at({ subject }: Reading, version: string) {
    const versionOf = versionsOf(version, this.shards.share.total);
    return (shard: number) => ({ subject, version: versionOf(shard) });
  }
}
