export const PROBLEMS_PER_PAGE = 200;

/** A list of up to this many is shown newest first. In a longer one, nodes come first. */
export const FEW_PROBLEMS = 20;

/** The rows that `ClusterHeat.broken` counts. */
export const BROKEN_QUERY = 'health:degraded,missing,unknown';
