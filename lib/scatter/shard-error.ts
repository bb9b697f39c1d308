import type { ShardCoverage } from '@/lib/api/coverage';

/** The reason why a shard is missing from an answer. */
export class ShardError extends Error {
  constructor(readonly coverage: ShardCoverage) {
    super(coverage.message);
  }
}

/** Returns the error if it is a ShardError, and throws it otherwise. */
export function asShardError(error: unknown): ShardError {
  if (error instanceof ShardError) return error;
  throw error;
}
