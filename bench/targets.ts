/** Upper limits. Sizes are in bytes, times of a sync in seconds, and other times in milliseconds. */
const COMMON = {
  requestDuringSync: 250,
  timesOperator: 1.5,
  firstUserView: 2000,
  /** A second, for each cluster. */
  reviews: 5,
  waiting: 0,
  revocation: 30_000,
  slowestQuery: 500,
  changeToStream: 250,
  controllersRunning: 10_000,
  /** A field path's first answer, as a share of the time to parse every pod. */
  timesParse: 0.4,
  timesLabelQuery: 2,
  browserTask: 50,
  browserHeap: 150e6,
};

const TARGETS = {
  100_000: {
    ...COMMON,
    memory: 650e6,
    memoryUnderChurn: 800e6,
    timesBare: 1.5,
    query: 10,
    insight: 50,
    changeToManyStreams: 250,
    evaluation: 15_000,
    gatewayQuery: 40,
    gatewayList: 200e6,
  },
  1_000_000: {
    ...COMMON,
    memory: 1.5e9,
    memoryUnderChurn: 1.5e9,
    timesBare: 0.7,
    query: 25,
    insight: 250,
    changeToPixel: 100,
  },
  real: {
    essentialSync: 25,
    wholeSync: 40,
    memory: 700e6,
    memoryUnderChurn: 1.1e9,
    stall: 100,
    historyDrops: 0,
    kubectl: 3000,
    mixedClients: 500,
    /** In percent of a core. */
    idle: 1,
    idleViewed: 5,
    /** In kB a second. */
    overviewStream: 20,
    changes: 50,
    changesByText: 150,
    scriptBytes: 300_000,
    browserTask: 100,
  },
  /** Beside kubectl in the same run: milliseconds more, and multiples of its time. */
  node: { echoOverKubectl: 10, forwardTimesKubectl: 2, commandTimesKubectl: 0.2 },
  apply: { applyTimesKubectl: 0.5 },
  small: { idle: 4, recovery: 15_000 },
};

type NamesOf<Targets> = Targets extends unknown ? keyof Targets : never;

/** A fleet's number of pods, or its name. Other fleets have no targets. */
export type Scenario = number | keyof typeof TARGETS;

/** Figures, by the name of their target. */
export type Measured = Partial<Record<NamesOf<(typeof TARGETS)[keyof typeof TARGETS]>, number>>;

export function missesTarget(scenario: Scenario, measured: Measured): boolean {
  const targets: Measured = TARGETS[scenario as keyof typeof TARGETS] ?? {};
  return Object.entries(measured).some(
    ([name, value]) => value > (targets[name as keyof Measured] ?? Infinity),
  );
}
