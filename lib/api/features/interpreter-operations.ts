/** Karmada's eight operations, in the order in which `karmadactl interpret` lists them. */
export const INTERPRETER_OPERATIONS = {
  Retain: { field: 'retention', luaFunction: 'Retain', results: ['retained'] },
  InterpretReplica: {
    field: 'replicaResource',
    luaFunction: 'GetReplicas',
    results: ['replica', 'requires'],
  },
  InterpretComponent: {
    field: 'componentResource',
    luaFunction: 'GetComponents',
    results: ['components'],
  },
  ReviseReplica: { field: 'replicaRevision', luaFunction: 'ReviseReplica', results: ['revised'] },
  InterpretStatus: { field: 'statusReflection', luaFunction: 'ReflectStatus', results: ['status'] },
  AggregateStatus: {
    field: 'statusAggregation',
    luaFunction: 'AggregateStatus',
    results: ['aggregatedStatus'],
  },
  InterpretHealth: {
    field: 'healthInterpretation',
    luaFunction: 'InterpretHealth',
    results: ['healthy'],
  },
  InterpretDependency: {
    field: 'dependencyInterpretation',
    luaFunction: 'GetDependencies',
    results: ['dependencies'],
  },
} as const;

export type Operation = keyof typeof INTERPRETER_OPERATIONS;

export const OPERATION_NAMES = Object.keys(INTERPRETER_OPERATIONS) as Operation[];

/** What a script is for. An Argo CD health script is a plain chunk, whose result is `health`. */
export type Purpose = Operation | 'ArgoHealth';

export const PURPOSES: readonly Purpose[] = [...OPERATION_NAMES, 'ArgoHealth'];

/** What an operation is given. */
export interface Inputs {
  /** For Retain, the desired object. */
  object: Record<string, unknown>;
  /** For Retain. */
  observed?: Record<string, unknown>;
  /** For ReviseReplica. */
  replicas?: number;
  /** For AggregateStatus: `{clusterName, status, applied, appliedMessage, health}` each. */
  statusItems?: Record<string, unknown>[];
}

/** By result key. A result that is nil is null. */
export type Results = Record<string, unknown>;

export interface ScriptProblem {
  message: string;
  /** In the script, counted from one. */
  line?: number;
}

export interface Dependency {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name?: string;
  labelSelector?: {
    matchLabels?: Record<string, string>;
    matchExpressions?: { key: string; operator: string; values?: string[] }[];
  };
}

export interface Requirements {
  resourceRequest?: Record<string, string>;
  nodeClaim?: Record<string, unknown>;
  namespace?: string;
  priorityClassName?: string;
}

export interface Component {
  name: string;
  replicas: number;
  replicaRequirements?: Omit<Requirements, 'namespace'>;
}
