import type { ShardCoverage } from '@/lib/api/coverage';

/** Why a shard has no part in an answer. */
export class ShardError extends Error {
  constructor(readonly coverage: ShardCoverage) {
    super(coverage.message);
  }
}

/** Throws any other error on. */
export function asShardError(error: unknown): ShardError {
  if (error instanceof ShardError) return error;
  throw error;
}
