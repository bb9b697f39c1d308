import type { Coverage } from './coverage';
import type { Health } from './window';

export interface GraphNode {
  kind: string;
  kindName: string;
  namespace: string;
  name: string;
  /** `missing` is known not to exist. Of an `unread` one, the coverage says why nothing is known. */
  presence: 'found' | 'missing' | 'unread';
  /** It is missing, and whatever names it does without. */
  isOptional?: true;
  health: Health | null;
  /** What to know at a glance, such as "1/2 ready" or "last exit OOMKilled (137)". */
  facts: string[];
  groups: GraphGroup[];
}

/** Related objects of one kind, the unhealthy first. */
export interface GraphGroup {
  kind: string;
  kindName: string;
  total: number;
  /** How many of the total are neither healthy nor without a verdict. */
  unhealthy: number;
  nodes: GraphNode[];
  /** Where a table has them all: a namespace, or '' for any, and a `q`. */
  rows?: { namespace: string; q: string };
}

/** `targets` are what it routes to, runs, runs on, guards or scales. */
export type Relation = 'owners' | 'children' | 'targets' | 'front' | 'dependencies';

/** The answer of `/api/graph`. All of it is in the object's cluster. */
export interface Graph {
  subject: GraphNode;
  relations: Record<Relation, GraphGroup[]>;
  /** What could not be worked out, and why. */
  problems: string[];
  coverage: Coverage;
}
