import type { Permissions } from '@/lib/access/scope';
import type { Coverage } from '@/lib/api/coverage';
import type { ReleaseRow, ReleasesRequest } from '@/lib/api/releases';
import type { Fleet } from '@/lib/cache/fleet';
import { ROLLED_OUT_KINDS } from '@/lib/kube/workloads';
import { oneOf } from '@/lib/query/filter';
import { KindSlice } from '@/lib/query/kind-slice';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import { traitField } from '@/lib/storage/row';
import { Copies, type Copy, type Tally } from './copies';

export type WorkloadName = Pick<ReleaseRow, 'kind' | 'kindName' | 'namespace' | 'name'>;

export interface Summary extends WorkloadName {
  tallies: Tally[];
}

export type CopiesRequest = ReleasesRequest & { workloads: WorkloadName[] };

export interface CopiesPart {
  /** For each workload that was asked about. */
  copies: Copy[][];
  /** For each workload too: the images that its pods run, as their `imageID`s with spaces between. */
  running: [cluster: string, imageIds: string][][];
  coverages: Record<string, Coverage>;
}

function open(fleet: Fleet, request: ReleasesRequest, permissions: Permissions): Copies[] {
  for (const name of request.cluster) fleet.clusters.get(name);
  return ROLLED_OUT_KINDS.map(
    (kind) => new Copies(new KindSlice(fleet, fleet.directory.resolve(kind), request, permissions)),
  );
}

/** Every workload in this replica's share, in as much detail as ranking it takes. */
export function summariesPart(
  fleet: Fleet,
  request: ReleasesRequest,
  permissions: Permissions,
): { summaries: Summary[]; clusters: number } {
  const kinds = open(fleet, request, permissions);
  const summaries = kinds.flatMap((copies) => {
    const { table, info } = copies.slice;
    return copies.byWorkload().map((slots) => {
      const namespace = table.namespace.read(slots[0]!)!;
      const name = table.name.read(slots[0]!)!;
      return {
        kind: info.id,
        kindName: info.kind,
        namespace,
        name,
        tallies: copies.talliesOf(slots),
      };
    });
  });
  const clusters = Math.max(...kinds.map(({ slice }) => slice.coverage.clusters.length));
  return { summaries, clusters };
}

export function copiesPart(
  fleet: Fleet,
  request: CopiesRequest,
  permissions: Permissions,
): CopiesPart {
  const kinds = open(fleet, request, permissions);
  return {
    copies: request.workloads.map(({ kind, namespace, name }) =>
      kinds[ROLLED_OUT_KINDS.indexOf(kind)]!.copiesOf(namespace, name),
    ),
    running: runningImages(fleet, request, permissions),
    coverages: Object.fromEntries(kinds.map(({ slice }) => [slice.info.id, slice.coverage])),
  };
}

function runningImages(
  fleet: Fleet,
  request: CopiesRequest,
  permissions: Permissions,
): CopiesPart['running'] {
  const pods = new KindSlice(fleet, fleet.directory.resolve('pods'), request, permissions);
  const { table } = pods;
  const [owners, digests] = ['workload', traitField('digests').id].map(
    (id) => table.column(id) as SharedColumn | undefined,
  );
  const names = request.workloads.map(({ kindName, name }) => `${kindName}/${name}`);
  const places = new Map(
    request.workloads.map(({ namespace }, at) => [`${namespace} ${names[at]}`, at]),
  );
  const found = names.map(() => new Map<string, [string, string]>());
  const columns = [table.cluster, table.namespace, owners!, digests!];
  let last: number | undefined;
  for (const slot of pods.select(
    oneOf('workload', names),
    oneOf('field:status.phase', ['Running']),
  )) {
    // A workload's pods mostly lie together, and run the same.
    if (columns.every(({ codes }) => last !== undefined && codes[slot] === codes[last])) continue;
    last = slot;
    const cluster = table.cluster.read(slot)!;
    const imageIds = digests!.read(slot);
    const place = places.get(`${table.namespace.read(slot)} ${owners!.read(slot)}`);
    if (imageIds && place !== undefined)
      found[place]!.set(`${cluster} ${imageIds}`, [cluster, imageIds]);
  }
  return found.map((distinct) => [...distinct.values()]);
}
