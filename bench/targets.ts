/** The upper limit of each figure, at 100,000 pods and at a million. */
const TARGETS = {
  memory: [650e6, 2e9],
  memoryUnderChurn: [800e6, 2.6e9],
  timesBare: [1.5, 1.5],
  requestDuringSync: [250, 250],
  query: [25, 100],
  insight: [50, 250],
  timesOperator: [1.5, 1.5],
  firstUserView: [2000, 2000],
  slowestQuery: [500, 500],
  changeToStream: [250, 250],
  changeToManyStreams: [250, Infinity],
  evaluation: [15_000, Infinity],
  controllersRunning: [10_000, 10_000],
  gatewayQuery: [40, Infinity],
  gatewayList: [200e6, Infinity],
  browserTask: [50, 50],
  browserHeap: [150e6, 150e6],
} as const;

const SIZES = [100_000, 1_000_000];

/** Figures in bytes and milliseconds, by the name of their target. */
export type Measured = Partial<Record<keyof typeof TARGETS, number>>;

/** Other sizes have no targets. */
export function missesTarget(pods: number, measured: Measured): boolean {
  return Object.entries(measured).some(
    ([name, value]) => value > (TARGETS[name as keyof Measured][SIZES.indexOf(pods)] ?? Infinity),
  );
}
