import { matches, type Filter } from '@/lib/query/filter';
import type { LogEntry } from '@/lib/storage/event-log';
import type { Held } from './snapshot';

export interface WatchEvent extends Held {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
}

/**
 * What a change is to a watcher with this filter, if anything. An object that stops matching is
 * DELETED, with its content from before and the version from after.
 */
export function transitionOf(
  entry: LogEntry,
  filter: Filter,
  epoch: string,
): WatchEvent | undefined {
  const { sequence, before, after } = entry;
  // A new column changes the row and not the object.
  const version = after?.row.resourceVersion;
  if (version && version === before?.row.resourceVersion) return undefined;
  const [was, is] = [before, after].map((state) =>
    state && matches(filter, state.row) ? state : undefined,
  );
  const state = is ?? was;
  if (!state) return undefined;
  const type = !is ? 'DELETED' : was ? 'MODIFIED' : 'ADDED';
  const { cluster, namespace, name } = state.row;
  return { type, epoch, sequence, cluster, key: `${namespace}/${name}`, body: state.body };
}
