import { EVERYTHING, type Permissions } from '@/lib/access/scope';
import { coverageOf, type Coverage } from '@/lib/api/coverage';
import { ApiError } from '@/lib/api/errors';
import {
  instantOf,
  type Change,
  type ChangeList,
  type ChangesRequest,
  type Gap,
  WAITING,
} from '@/lib/api/features/changes';
import { Revision, anyChange, type ChangeSignal } from '@/lib/async/changes';
import { DEFAULT_KINDS } from '@/lib/clusters/default-kinds';
import { kindId } from '@/lib/kube/reference';
import { holdsCluster, ownId, sharedId } from '@/lib/kube/share';
import type { Readers } from '@/lib/query/readers';
import { combineCoverage } from '@/lib/scatter/combined-coverage';
import { newestFirst, type Run, type Span } from '@/lib/scatter/runs';
import type { History } from './history';
import type { ArchiveQuery, Grants } from './protocol';
import { servedGaps } from './served-gaps';

const OFF = 'History is turned off. Start Fleetglass without --history off to record changes.';

export type PartRequest = ChangesRequest & { span: Span; now: number };

export interface ChangesPart extends Omit<ChangeList, 'items' | 'total'> {
  run: Run<Change>;
}

/** Changes that are still in the queue are not in an answer, so their time is a gap until then. */
function waitingGaps(oldest: number | undefined, { clusters, since, until }: ArchiveQuery): Gap[] {
  if (oldest === undefined || (until ?? Infinity) < oldest) return [];
  const from = new Date(Math.max(oldest, since ?? 0)).toISOString();
  return [{ clusters, from, to: null, cause: WAITING }];
}

/** What this replica has recorded, as a caller may see it. Without a `history`, it is turned off. */
export class OwnChanges {
  readonly purges = new Revision();

  constructor(
    private readonly readers: Readers,
    private readonly history: History | undefined,
  ) {}

  /** Entries were written, or history was paused or resumed. */
  get entryChanges(): ChangeSignal {
    return this.history?.changes ?? anyChange();
  }

  async read(request: PartRequest, permissions: Permissions): Promise<ChangesPart> {
    const { readers, history } = this;
    const kind = request.kind && (await this.startRecording(request, permissions));
    const where = { namespace: request.namespace, cluster: this.present(request) };
    const ids = kind ? [kind] : DEFAULT_KINDS.map(kindId);
    const kinds = readers.cachedKinds().filter(({ id }) => ids.includes(id));
    const views = readers
      .openCached(where, permissions, kinds)
      .map((reader): [string, Coverage] => [
        reader.kind.id,
        coverageOf(reader.coverage().clusters),
      ]);
    const isAsked = ({ name }: { name: string }): boolean =>
      request.cluster.length === 0 || request.cluster.includes(name);
    const coverage = coverageOf(combineCoverage(views).clusters.filter(isAsked));
    const { now, span } = request;
    if (!history) {
      const histogram = { from: new Date(now).toISOString(), stepMs: 1000, bars: [] };
      return {
        run: newestFirst(span, 0, [], []),
        histogram,
        gaps: [],
        coverage,
        history: { state: 'off', message: OFF },
      };
    }

    const [since, until] = [request.since, request.until].map((text) =>
      text ? instantOf(text, now) : undefined,
    );
    if (since !== undefined && until !== undefined && until < since) {
      throw new ApiError('bad-request', 'until is before since.');
    }
    const { name, workload, owned } = request;
    const isNarrowed = request.cluster.length > 0;
    const question = {
      kind,
      name,
      workload,
      owned,
      since,
      until,
      now,
      isNarrowed,
      offset: span.from,
      limit: span.to - span.from,
      samples: span.samples,
      defaultKinds: DEFAULT_KINDS.map(kindId),
      clusters: isNarrowed ? request.cluster : coverage.clusters.map((one) => one.name),
      namespaces: request.namespace,
      words: request.text.toLowerCase().split(/\s+/).filter(Boolean),
      types: request.type,
      grants: await this.grantsOf(history, permissions, { ...request, kind }),
    };
    const found = await history.ask((worker) => worker.ask('find', [question]));
    const { share } = readers;
    const keys = found.keys.map(([at, id]): [number, number] => [at, sharedId(id, share)]);
    const items = found.items.map((item) => ({ ...item, id: sharedId(item.id, share) }));
    const stored = servedGaps(found, (cluster) => readers.clusters.find(cluster)?.catalog);
    const gaps = [...waitingGaps(history.behindSince, question), ...stored]
      .map((gap) => ({ ...gap, clusters: gap.clusters.filter((one) => holdsCluster(share, one)) }))
      .filter(({ clusters }) => clusters.length > 0);
    const run = newestFirst(span, found.total, keys, items);
    return { run, gaps, coverage, histogram: found.histogram, history: history.status };
  }

  /** A deleted object as it last was, as JSON text. */
  async readObject(shared: number, permissions: Permissions): Promise<string | null> {
    const history = this.required();
    const id = ownId(shared, this.readers.share);
    if (id === undefined) return null;
    const grants = await this.grantsOf(history, permissions);
    return (await history.ask((worker) => worker.ask('objectOf', [id, grants]))) ?? null;
  }

  async purge(): Promise<null> {
    await this.required().ask((worker) => worker.ask('purge', []));
    this.purges.raise();
    return null;
  }

  private required(): History {
    if (!this.history) throw new ApiError('unavailable', OFF);
    return this.history;
  }

  /** A cluster that has left the fleet still has its history. */
  private present({ cluster }: ChangesRequest): string[] {
    return cluster.filter((name) => this.readers.clusters.has(name));
  }

  /** Only what is cached is recorded, so asking for a kind's changes caches it. Returns its id. */
  private async startRecording(request: ChangesRequest, permissions: Permissions): Promise<string> {
    const { readers, history } = this;
    // A kind whose CRD is gone still has its history.
    const recorded = await history?.ask((worker) => worker.ask('kinds', []));
    const isServed = readers.directory.served.some(({ id }) => id === request.kind);
    if (!isServed && recorded?.includes(request.kind)) return request.kind;
    const info = await readers.findKind(request.kind);
    readers.start(readers.target(info, request, permissions));
    return info.id;
  }

  private async grantsOf(
    history: History,
    permissions: Permissions,
    asked?: ChangesRequest,
  ): Promise<Grants> {
    if (permissions.key === EVERYTHING.key) return 'all';
    const kinds = await history.ask((worker) => worker.ask('kinds', []));
    const clusters = asked?.cluster.length ? asked.cluster : this.readers.clusters.names();
    // The warnings about a kind are Events.
    const inView = kinds.filter((kind) => !asked?.kind || [asked.kind, 'events'].includes(kind));
    return inView.flatMap((kind) => {
      const scope = permissions.of(kind, { clusters, namespaces: asked?.namespace });
      return clusters.flatMap((cluster): Exclude<Grants, 'all'> => {
        const namespaces = scope.namespacesIn(cluster);
        return namespaces ? [[kind, cluster, namespaces === 'all' ? 'all' : [...namespaces]]] : [];
      });
    });
  }
}
