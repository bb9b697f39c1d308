import { isDeepStrictEqual } from 'node:util';
import { compareText } from '@/lib/kube/text';
import type { DiscoveredResource } from '@/lib/sources/catalog';
import type { KeyCounts } from './key-counts';
import type { EtcdClient } from './client';
import { definitionIn, type Definition } from './custom-kinds';
import { DEFINITIONS } from './decoding/built-in-kinds';
import type { CustomRules } from './decoding/stored-object';
import type { Entry, StoreEvent } from './messages';
import { planReads, runRead } from './range-plan';
import { folderOf, textOfKey, type KeyPrefix, type StoreLayout } from './store-layout';

export const DEFINITIONS_FOLDER = folderOf(DEFINITIONS);

/** The custom kinds of one cluster. */
export interface CustomKinds {
  kinds: DiscoveredResource[];
  /** The CRDs that cannot be read. */
  unreadable: { name: string; problem: string }[];
}

/** Every cluster's CRDs, cut down to what it takes to find and decode their kinds. */
export class Definitions {
  private byCluster = new Map<string, Map<string, Definition>>();

  constructor(private readonly layout: StoreLayout) {}

  /** Reloads all CRDs at the revision of the key counts, which must cover the CRDs' keys. */
  async load(client: EtcdClient, keyCounts: KeyCounts, signal: AbortSignal): Promise<void> {
    const prefixes = [...keyCounts.byPrefix.values()].filter(
      (one) => one.folder === DEFINITIONS_FOLDER,
    );
    const loaded = new Definitions(this.layout);
    for (const read of planReads(keyCounts, new Set(prefixes.map(({ prefix }) => prefix)))) {
      for await (const { entries } of runRead(client, read, keyCounts.revision, signal)) {
        for (const entry of entries) {
          const keyPrefix = this.layout.parsePrefix(entry.key);
          if (keyPrefix?.folder === DEFINITIONS_FOLDER)
            loaded.set(keyPrefix, entry, definitionIn(entry));
        }
      }
    }
    this.byCluster = loaded.byCluster;
  }

  /** Applies an event. Returns the kind if the rules for decoding its objects have changed. */
  apply(keyPrefix: KeyPrefix, event: StoreEvent): DiscoveredResource | undefined {
    const after = event.type === 'DELETED' ? undefined : definitionIn(event);
    const before = this.set(keyPrefix, event, after);
    return before?.rules && !isDeepStrictEqual(before.rules, after?.rules)
      ? after?.kind
      : undefined;
  }

  rulesOf(cluster: string, kind: string): CustomRules | undefined {
    return this.byCluster.get(cluster)?.get(kind)?.rules;
  }

  kindsIn(cluster: string): CustomKinds {
    const all = [...(this.byCluster.get(cluster) ?? [])].sort(([a], [b]) => compareText(a, b));
    return {
      kinds: all.flatMap(([, { kind }]) => kind ?? []),
      unreadable: all.flatMap(([name, { problem }]) => (problem ? [{ name, problem }] : [])),
    };
  }

  /** Returns the previous definition. */
  private set(
    keyPrefix: KeyPrefix,
    { key }: Entry,
    definition?: Definition,
  ): Definition | undefined {
    const name = textOfKey(key.slice(keyPrefix.prefix.length));
    const own = this.byCluster.get(keyPrefix.cluster) ?? new Map<string, Definition>();
    const before = own.get(name);
    if (definition) own.set(name, definition);
    else own.delete(name);
    if (own.size > 0) this.byCluster.set(keyPrefix.cluster, own);
    else this.byCluster.delete(keyPrefix.cluster);
    return before;
  }
}
