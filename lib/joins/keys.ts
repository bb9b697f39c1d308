import { LRUCache } from 'lru-cache';
import { EVERYTHING } from '@/lib/access/scope';
import { type ClusterCoverage, isAccountedFor, type KeyCoverage } from '@/lib/api/coverage';
import {
  NAMESPACE_LABEL_PREFIX,
  NODE_LABEL_PREFIX,
  placementColumnsOf,
} from '@/lib/api/values/keys';
import type { Column } from '@/lib/api/window';
import { ParseError } from '@/lib/kube/parse-error';
import { holdsCluster } from '@/lib/kube/share';
import type { LookUp } from '@/lib/query/field';
import { oneOf } from '@/lib/query/filter';
import type { KeyProvider, KeyRequest } from '@/lib/query/keys';
import type { LiveReader } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import { labelKeyIn } from '@/lib/query/standard-keys';
import { gapsByCause, type ValueSource } from '@/lib/query/value-source';
import { asQuantity, type ViewColumn } from '@/lib/query/view-column';
import { selectorField } from '@/lib/storage/row';
import { LabelIndex } from './label-index';
import { PLACEMENT_LABELS } from './placement';

type JoinedKind = 'nodes' | 'namespaces';

/** A column that shows a label of another object. */
interface Join {
  column: Column;
  kind: JoinedKind;
  labels: string[];
}

const CLUSTER_LABEL_PREFIX = 'cluster-label:';
const MOST_INDEXES = 64;

function joinOf(id: string, kind: string): Join | undefined {
  const placement = placementColumnsOf(kind).find((column) => column.id === id);
  if (placement) return { column: placement, kind: 'nodes', labels: PLACEMENT_LABELS[id]! };
  const ofNode = labelKeyIn(id, NODE_LABEL_PREFIX);
  const key = ofNode ?? labelKeyIn(id, NAMESPACE_LABEL_PREFIX);
  if (key === undefined) return undefined;
  const column: Column = { id, title: `${ofNode ? 'Node' : 'Namespace'} ${key}`, type: 'string' };
  return { column, kind: ofNode ? 'nodes' : 'namespaces', labels: [key] };
}

/** The field of a row that names the other object. */
function nameField({ kind, schema }: LiveReader, other: JoinedKind): string {
  if (kind.id === other) return 'name';
  if (other === 'nodes' && kind.id === 'pods') return selectorField('spec.nodeName').id;
  if (other === 'namespaces' && schema.namespaced) return 'namespace';
  const problem = other === 'nodes' ? 'is for pods and nodes' : 'is for what is in a namespace';
  throw new ParseError(
    `"${other === 'nodes' ? 'node' : 'ns'}-label" ${problem}, and not for ${kind.id}.`,
    0,
  );
}

function causeOf(
  kind: JoinedKind,
  line: ClusterCoverage,
): Pick<KeyCoverage, 'reason' | 'message'> | undefined {
  const { state, message, cutByRights } = line;
  if (isAccountedFor(state)) return undefined;
  if (state === 'syncing') return { reason: 'WaitingForJoin', message: `${kind} are being listed` };
  if (cutByRights)
    return {
      reason: 'KeyNotPermitted',
      message: `you may not list ${kind}, so their labels are not known`,
    };
  return { reason: 'JoinIncomplete', message: `${kind} are ${state}: ${message}` };
}

/** One query's view of the nodes or the namespaces, as far as its caller may list them. */
class JoinSource implements ValueSource {
  readonly known: ValueSource['known'];
  readonly indexes: LabelIndex[] = [];
  readonly start: () => void;
  private readonly other: LiveReader;
  private readonly clusters: Set<string>;

  constructor(
    private readonly readers: Readers,
    private readonly kind: JoinedKind,
    { reader, permissions }: KeyRequest,
  ) {
    const clusters = reader.clusters.filter((name) => reader.scope.namespacesIn(name));
    const scope = permissions.of(kind, { clusters });
    const target = { kind: readers.directory.resolve(kind), clusters, namespaces: [], scope };
    this.start = () => readers.start(target);
    this.other = readers.open(target);
    this.clusters = new Set(
      clusters.filter((name) => scope.namespacesIn(name) === 'all' && this.other.hasList(name)),
    );
    this.known = oneOf('cluster', [...this.clusters]);
  }

  get key(): string {
    return JSON.stringify([this.kind, ...this.clusters]);
  }

  lookUpIn(index: LabelIndex): LookUp {
    this.indexes.push(index);
    return index.lookUpIn(this.clusters);
  }

  revision(): number {
    return this.indexes.reduce((sum, index) => sum + index.catchUp(), 0);
  }

  gaps(): KeyCoverage[] {
    const lines = new Map(this.other.objectCoverage().clusters.map((line) => [line.name, line]));
    const held = [...lines.keys()].filter((name) => holdsCluster(this.readers.share, name));
    return gapsByCause(this.kind, held, (name) => causeOf(this.kind, lines.get(name)!));
  }
}

/** Gives queries the labels of a row's node, namespace and cluster. */
export function joinKeys(readers: Readers): KeyProvider {
  const indexes = new LRUCache<string, LabelIndex, Join>({
    max: MOST_INDEXES,
    memoMethod(_key, _stale, { context: { kind, labels } }) {
      const whole = {
        clusters: [],
        namespaces: [],
        withLaterClusters: true,
        withOtherShards: true,
      };
      const target = { ...whole, kind: readers.directory.resolve(kind), scope: EVERYTHING };
      return new LabelIndex(readers.open(target), labels);
    },
  });
  return (request) => {
    const sources: Partial<Record<JoinedKind, JoinSource>> = {};
    return (id): ViewColumn | undefined => {
      const join = joinOf(id, request.reader.kind.id);
      if (!join) return clusterLabelColumn(readers, id);
      const field = nameField(request.reader, join.kind);
      const source = (sources[join.kind] ??= new JoinSource(readers, join.kind, request));
      const lookUp = source.lookUpIn(indexes.memo(id, { context: join }));
      return { column: join.column, field: { id: field, lookUp }, measure: asQuantity, source };
    };
  };
}

function clusterLabelColumn({ clusters }: Readers, id: string): ViewColumn | undefined {
  const key = labelKeyIn(id, CLUSTER_LABEL_PREFIX);
  if (key === undefined) return undefined;
  const values = new Map(
    clusters
      .all()
      .map(({ name, config: { labels = {} } }) => [
        name,
        Object.hasOwn(labels, key) ? labels[key]! : null,
      ]),
  );
  return {
    column: { id, title: `Cluster ${key}`, type: 'string' },
    field: { id: 'cluster', lookUp: (cluster) => values.get(cluster) ?? null },
    measure: asQuantity,
    source: {
      key: JSON.stringify([...values]),
      known: { type: 'all', filters: [] },
      start() {},
      revision: () => 0,
      gaps: () => [],
    },
  };
}
