import type { KubeObject } from '@/lib/kube/object';

export interface ObjectChange {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  /** The storage key. It alone decides which cluster and namespace the object belongs to. */
  key: string;
  object: KubeObject;
  /** The object's JSON exactly as it was sent. It may be a view of a much larger buffer. */
  bytes: Uint8Array;
}

/** An object that could not be read. Any earlier copy under its key is out of date. */
export interface SkippedObject {
  key: string | undefined;
  message: string;
  /** The event was its deletion, so it no longer counts as missing. */
  isDeleted?: boolean;
}

export interface Batch<Change> {
  changes: Change[];
  skipped: SkippedObject[];
  /**
   * The version from which a watch can resume after this batch. In a list, only the last batch has
   * it.
   */
  version?: string;
  /** More of the list follows, and the next page is not requested until the reader asks for it. */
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
   * The watch may end at any time without having failed. A brief watch ends or times out within
   * seconds.
   */
  watch(version: string, signal: AbortSignal, isBrief?: boolean): AsyncIterable<Batch<Change>>;
  /**
   * The source's current version. If it is lower than an earlier one, the source has been restored.
   */
  latestVersion(signal: AbortSignal): Promise<string>;
}
