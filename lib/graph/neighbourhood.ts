import { type Coverage, provesAbsence } from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/features/fleet';
import type { GraphGroup, GraphNode } from '@/lib/api/features/graph';
import type { KindDirectory } from '@/lib/clusters/kind-directory';
import { compareText } from '@/lib/kube/text';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import { combineCoverage } from '@/lib/scatter/combined-coverage';
import type { ShardResults } from '@/lib/scatter/shard-results';
import {
  compareFound,
  NODES_PER_GROUP,
  TROUBLE,
  type Found,
  type Lookup,
  type Selection,
} from './lookups';

export type Expand = (found: Found) => GraphGroup[];

/** Past this many, a group shows its first node alone, and none is expanded. */
const NODES_PER_GRAPH = 400;

/** What a caller may read in one cluster, as nodes, wherever its objects are held. */
export class Neighbourhood {
  private readonly answers = new Map<string, Selection[]>();
  private readonly open = new Map<string, Lookup>();
  private nodes = 0;

  constructor(
    readonly directory: KindDirectory,
    private readonly ask: (lookups: Lookup[]) => Promise<ShardResults<Selection[][]>>,
  ) {}

  get coverage(): Coverage {
    const all = [...this.answers.values()].flat();
    const distinct = groupBy(all, ({ kind, coverage }) => JSON.stringify([kind, coverage]));
    return combineCoverage(distinct.map(([one]) => [one!.kind, one!.coverage]));
  }

  /**
   * Runs `draw` until all that it looks up is known. A new lookup finds nothing at first, and those
   * of one run are sent together, so a graph costs one request to the shards for each level.
   */
  async settle<Result>(draw: () => Result): Promise<Result> {
    for (;;) {
      this.nodes = 0;
      const result = draw();
      if (this.open.size === 0) return result;
      const results = await this.ask([...this.open.values()]);
      [...this.open.keys()].forEach((key, index) => {
        this.answers.set(key, mergeSelections(results.map((answers) => answers[index]!)));
      });
      this.open.clear();
    }
  }

  select(lookup: Lookup): Selection[] {
    const key = JSON.stringify(lookup);
    if (!this.answers.has(key)) this.open.set(key, lookup);
    return this.answers.get(key) ?? [];
  }

  find({ id }: KindInfo, namespace: string, name: string, withBody?: true): Found | undefined {
    const lookup: Lookup = { by: 'name', kind: id, namespace, name, ...(withBody && { withBody }) };
    return this.select(lookup)[0]?.first[0];
  }

  node(found: Found, expand?: Expand): GraphNode {
    const { kind, kindName, namespace, name, health, facts } = found;
    const groups = this.nodes++ < NODES_PER_GRAPH && expand ? expand(found) : [];
    return { kind, kindName, presence: 'found', namespace, name, health, facts, groups };
  }

  /** An object that something names, and that the cache does not have. */
  lacking(info: KindInfo, namespace: string, name: string): GraphNode {
    const [selection] = this.select({ by: 'name', kind: info.id, namespace, name });
    const isMissing = selection?.coverage.clusters.some(provesAbsence);
    return {
      kind: info.id,
      kindName: info.kind,
      namespace: info.namespaced ? namespace : '',
      name,
      presence: isMissing ? 'missing' : 'unread',
      health: null,
      facts: [],
      groups: [],
    };
  }

  group({ first, coverage, ...counts }: Selection, expand?: Expand): GraphGroup {
    const shown = this.nodes < NODES_PER_GRAPH ? first : first.slice(0, 1);
    return { ...counts, nodes: shown.map((found) => this.node(found, expand)) };
  }

  /** A group for each kind of which something is found. */
  groups(lookup: Lookup, expand?: Expand): GraphGroup[] {
    return this.select(lookup).flatMap((one) => (one.total > 0 ? [this.group(one, expand)] : []));
  }
}

function mergeSelections(results: ShardResults<Selection[]>): Selection[] {
  return groupBy(results.parts.flat(), ({ kind }) => kind)
    .map((alike) => ({
      ...alike[0]!,
      total: sumOf(alike, ({ total }) => total),
      unhealthy: sumOf(alike, ({ unhealthy }) => unhealthy),
      first: alike
        .flatMap(({ first }) => first)
        .sort(compareFound)
        .slice(0, NODES_PER_GROUP),
      coverage: results.cover((part) => part.find(({ kind }) => kind === alike[0]!.kind)?.coverage),
    }))
    .sort((a, b) => compareText(a.kind, b.kind));
}

/** Nodes that were named one by one, as a group for each kind. */
export function groupsOf(nodes: GraphNode[]): GraphGroup[] {
  const isUnhealthy = ({ presence, health, isOptional }: GraphNode): boolean =>
    (presence === 'missing' && !isOptional) || TROUBLE.has(health?.status ?? null);
  return [...new Set(nodes.map(({ kind }) => kind))].map((kind) => {
    const own = nodes.filter((node) => node.kind === kind);
    own.sort((a, b) => Number(isUnhealthy(b)) - Number(isUnhealthy(a)));
    return {
      kind,
      kindName: own[0]!.kindName,
      total: own.length,
      unhealthy: own.filter(isUnhealthy).length,
      nodes: own.slice(0, NODES_PER_GROUP),
    };
  });
}
