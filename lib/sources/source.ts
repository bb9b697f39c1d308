import type { KubeObject } from '@/lib/kube/object';

export interface ObjectChange {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  /** The storage key, which alone says whose object this is. */
  key: string;
  object: KubeObject;
  /** The object's JSON exactly as it was sent. It may be a view of a much larger buffer. */
  bytes: Uint8Array;
}

/** An object that could not be taken. Any earlier copy under its key is no longer true. */
export interface SkippedObject {
  key: string | undefined;
  message: string;
  /** This was its deletion, so it is no longer missing. */
  isDeleted?: boolean;
}

export interface Batch<Change> {
  changes: Change[];
  skipped: SkippedObject[];
  /** Where a watch can resume once this batch is taken. Of a list, only the last batch has it. */
  version?: string;
  /** More of the list follows, and no request is open until it is asked for. */
  endsPage?: boolean;
}

/**
 * Where objects of one kind come from; it may span many clusters. A list followed by a watch from
 * the list's version misses no change and repeats none. Failures are SourceErrors.
 */
export interface Source<Change = ObjectChange> {
  /** Every object at one version, as ADDED. Batches may be empty. */
  list(signal: AbortSignal): AsyncIterable<Batch<Change>>;
  /**
   * The changes after a version, in order. An empty batch comes as soon as the watch is accepted.
   * It may end at any time, which is no failure. A brief one ends within seconds, or times out.
   */
  watch(version: string, signal: AbortSignal, isBrief?: boolean): AsyncIterable<Batch<Change>>;
  /** The source's version now. One below a version that it gave earlier reveals a restore. */
  latestVersion(signal: AbortSignal): Promise<string>;
}
