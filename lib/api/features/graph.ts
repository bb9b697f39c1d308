import type { Coverage } from '@/lib/api/coverage';
import type { Health } from '@/lib/api/window';

export interface GraphNode {
  kind: string;
  kindName: string;
  namespace: string;
  name: string;
  /** `missing` is known not to exist. Of an `unread` one, the coverage says why nothing is known. */
  presence: 'found' | 'missing' | 'unread';
  /** It is missing, but the reference to it is optional. */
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
  /** How many of the total have a health other than Healthy. */
  unhealthy: number;
  nodes: GraphNode[];
  /** The namespace ('' for any) and the `q` with which a table shows them all. */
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
