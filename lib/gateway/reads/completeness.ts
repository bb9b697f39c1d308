import { describeShard, isAccountedFor, type ShardCoverage } from '@/lib/api/coverage';
import { listSome } from '@/lib/clusters/status';
import { StatusError } from '@/lib/gateway/wire/status';
import { kindId } from '@/lib/kube/reference';
import type { ResourceRead, ListState } from './resource-read';

const MOST_NAMED = 20;

/**
 * Says what an answer lacks, as warnings for the client, and refuses when the cache cannot give a
 * true one.
 */
export class Completeness {
  constructor(
    private readonly read: ResourceRead,
    private readonly listState: ListState = read.listState(),
    /** The shards that hold part of its clusters, and did not answer or have no list yet. */
    readonly errors: ShardCoverage[] = [],
  ) {}

  /** What the answer lacks or has out of date. A paused cluster matters when looking for one object. */
  warnings({ withPaused = false } = {}): string[] {
    const byCause = new Map<string, string[]>();
    for (const { name, state, message, since } of this.listState.coverage.clusters) {
      const isOther = !this.read.includes(name);
      if (isAccountedFor(state) && !isOther && !(withPaused && state === 'paused')) continue;
      const trouble = state === 'stale' ? `stale since ${since.slice(0, 16)}Z` : state;
      const cause = isOther
        ? `not read at ${this.read.route.version}`
        : `${trouble}: ${message.slice(0, 200)}`;
      if (!byCause.get(cause)?.push(name)) byCause.set(cause, [name]);
    }
    const lines = [...byCause].map(
      ([cause, names]) => `incomplete: ${names.join(', ')} (${cause})`,
    );
    const rest = [...byCause.values()].slice(MOST_NAMED).flat();
    return rest.length > 0
      ? [...lines.slice(0, MOST_NAMED), `incomplete: ${rest.join(', ')}`]
      : lines;
  }

  /** The clusters that may have objects which the cache lacks. A live one with a message is polled. */
  notWatched(): string[] {
    return this.listState.coverage.clusters
      .filter(({ state, message }) => state !== 'absent' && (state !== 'live' || message !== ''))
      .map(({ name }) => name);
  }

  /** Throws if the cache has no list at all to answer from. */
  refuseUnlisted(): void {
    if (this.listState.listed.length === 0) this.refuseEmptiness();
  }

  /** Throws while a first list is under way, since more objects may appear at any moment. */
  refuseWhileListing(): void {
    const { unlisted, coverage } = this.listState;
    if (this.errors.length > 0) {
      const causes = this.errors.map((one) => describeShard(one, coverage.shards!.length));
      throw new StatusError(503, causes.join('; '));
    }
    if (unlisted.length === 0) return;
    const message = `${kindId(this.read.served)} is still being listed in ${listSome(unlisted)}`;
    throw new StatusError(429, message, { retryAfterSeconds: 1 });
  }

  /** Throws if an empty answer might be wrong because the cache has no data. */
  refuseEmptiness(): void {
    this.refuseWhileListing();
    const lacking = this.listState.coverage.clusters.filter(
      ({ state }) => !isAccountedFor(state) || state === 'paused',
    );
    if (this.listState.listed.length > 0 || !lacking[0]) return;
    const { name, state, message } = lacking[0];
    const error = new StatusError(
      state === 'forbidden' ? 403 : 503,
      `${kindId(this.read.served)} is ${state} in "${name}": ${message}`,
    );
    error.warnings = lacking.length > 1 ? this.warnings() : [];
    throw error;
  }
}
