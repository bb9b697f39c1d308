const KIB = 1024;
const MIB = 1024 * KIB;

/** Past one of these the answer is a quick refusal that names it. */
export const LIMITS = {
  requestBodyBytes: 8 * MIB,
  nestingLevels: 200,
  yamlAliasNodes: 10_000,
  /** Parsing takes some hundred bytes for each of these, however short its text. */
  yamlTokens: 500_000,
  yamlDocuments: 10_000,
  jsonValues: 250_000,
  queryBytes: 4 * KIB,
  /** Each alternative of a plain word counts as a term. */
  queryTerms: 20,
  /** Of all terms together, and also the requirements of a selector. */
  queryValues: 100,
  windowRows: 1000,
  subscriptionsPerStream: 64,
  streamsPerUser: 1000,
  objectBytes: 16 * MIB,
  scriptBytes: 256 * KIB,
  callMilliseconds: 1000,
  callBytes: 32 * MIB,
  sortKeys: 8,
  labelColumns: 32,
  pathsPerRequest: 16,
  pathCharacters: 512,
  pathsPerKind: 64,
  /** The distinct values of all field paths that are kept for one kind. */
  pathBytesPerKind: 256 * MIB,
  groupKeys: 4,
  sumKeys: 8,
  groups: 1000,
  /** Each takes about 2 µs of the main thread, in which no other request is answered. */
  groupCombinations: 250_000,
  /** Each shard must send all of its groups, or the largest could not be told. */
  groupsPerShard: 100_000,
  savedViews: 200,
  credentialsPerUser: 100,
  mutes: 500,
  searchRows: 50_000,
  /** Over all clusters. */
  appliedObjects: 10_000,
  execPods: 1000,
  /** Of one pod, standard output and error together. */
  execOutputBytes: MIB,
  terminalsPerUser: 32,
  /** Runs of a command, listings and copies of files. */
  commandsPerUser: 16,
  connectionsPerForward: 256,
  folderEntries: 5000,
} as const;
