import type { Caller } from '@/lib/access/caller';
import type {
  Cache,
  WrittenObject,
  Page,
  PageOptions,
  WatchOptions,
} from '@/lib/gateway/reads/cache';
import type { OwnCache } from '@/lib/gateway/reads/own-cache';
import {
  NOT_ALL_CACHED,
  type ResourceRead,
  type ReadSpec,
} from '@/lib/gateway/reads/resource-read';
import { parseVersion, type Position } from '@/lib/gateway/wire/resource-version';
import type { Readers } from '@/lib/query/readers';
import type { ScatterGather } from '@/lib/scatter/scatter-gather';
import { errorsIn, completenessOf } from './completeness';
import { mergedPage } from './page';
import { unlessRefused, type GatewayParts, registerParts } from './parts';
import { positionOf, versionsOf } from './vector';
import { MergedWatch } from './watch';

/**
 * The caches of all shards as one. Its resource versions are vectors, from which any replica can
 * resume.
 */
export class ShardedCache implements Cache {
  private readonly parts: GatewayParts;

  constructor(
    readers: Readers,
    own: OwnCache,
    private readonly shards: ScatterGather,
  ) {
    this.parts = registerParts(shards, readers, own);
  }

  async hasAllShards(spec: ReadSpec, caller: Caller): Promise<boolean> {
    const results = await this.parts.position({ spec, version: '' }, caller);
    const { clusters } = results.map(unlessRefused).cover((part) => part.listState.coverage);
    const isShort = clusters.some(({ state }) => NOT_ALL_CACHED.includes(state));
    return !isShort && errorsIn(results, [spec.cluster!]).length === 0;
  }

  async find(read: ResourceRead, version: string): ReturnType<Cache['find']> {
    const results = (await this.parts.find(this.at(read, version), read.caller)).map(unlessRefused);
    const found = results.parts.flatMap((part) => part.found);
    return { found, completeness: completenessOf(read, results) };
  }

  page(read: ResourceRead, options: PageOptions, signal: AbortSignal): Promise<Page> {
    return mergedPage(this.parts, this.shards.share, read, options, signal);
  }

  async position(read: ResourceRead, version: string): ReturnType<Cache['position']> {
    const asked = await this.parts.position(this.at(read, version), read.caller);
    const results = asked.map(unlessRefused);
    const present = positionOf(results.byShard.map((_, shard) => results.partOf(shard)?.position));
    return {
      position: parseVersion(version) ?? present,
      completeness: completenessOf(read, results),
    };
  }

  watch(
    read: ResourceRead,
    options: WatchOptions,
    signal: AbortSignal,
  ): ReturnType<Cache['watch']> {
    return new MergedWatch(this.parts, this.shards, read, options, signal).changes();
  }

  async readYourWrite(written: WrittenObject, caller: Caller): Promise<Position | undefined> {
    return (await this.parts.written(written, caller)).parts.find((part) => part !== null);
  }

  private at({ spec }: ResourceRead, version: string) {
    const versionOf = versionsOf(version, this.shards.share.total);
    return (shard: number) => ({ spec, version: versionOf(shard) });
  }
}
