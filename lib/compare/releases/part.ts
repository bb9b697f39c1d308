import type { Permissions } from '@/lib/access/scope';
import type { Coverage } from '@/lib/api/coverage';
import type { ReleaseRow, ReleasesRequest } from '@/lib/api/features/releases';
import { ROLLED_OUT_KINDS } from '@/lib/kube/workloads';
import { oneOf } from '@/lib/query/filter';
import type { Readers } from '@/lib/query/readers';
import { traitField } from '@/lib/storage/row';
import { Copies, type Copy, type CopyGroup } from './copies';

export type WorkloadName = Pick<ReleaseRow, 'kind' | 'kindName' | 'namespace' | 'name'>;

export interface Summary extends WorkloadName {
  groups: CopyGroup[];
}

export type CopiesRequest = ReleasesRequest & { workloads: WorkloadName[] };

export interface CopiesPart {
  /** The copies of each workload that was asked about. */
  copies: Copy[][];
  /**
   * For each of those workloads, the images that its pods run, as `imageID`s with spaces between.
   */
  running: [cluster: string, imageIds: string][][];
  coverages: Record<string, Coverage>;
}

function open(readers: Readers, request: ReleasesRequest, permissions: Permissions): Copies[] {
  readers.checkClusters(request);
  return ROLLED_OUT_KINDS.map(
    (kind) =>
      new Copies(readers.startAndOpen(readers.directory.resolve(kind), request, permissions)),
  );
}

/** Every workload in this replica's share, in as much detail as ranking it takes. */
export function summariesPart(
  readers: Readers,
  request: ReleasesRequest,
  permissions: Permissions,
): { summaries: Summary[]; clusters: number } {
  const kinds = open(readers, request, permissions);
  const summaries = kinds.flatMap((copies) => {
    const { reader } = copies;
    return copies.byWorkload().map((slots) => {
      const namespace = reader.column('namespace').read(slots[0]!);
      const name = reader.column('name').read(slots[0]!);
      return {
        kind: reader.kind.id,
        kindName: reader.kind.kind,
        namespace,
        name,
        groups: copies.groupsOf(slots),
      };
    });
  });
  const clusters = Math.max(...kinds.map(({ coverage }) => coverage.clusters.length));
  return { summaries, clusters };
}

export function copiesPart(
  readers: Readers,
  request: CopiesRequest,
  permissions: Permissions,
): CopiesPart {
  const kinds = open(readers, request, permissions);
  return {
    copies: request.workloads.map(({ kind, namespace, name }) =>
      kinds[ROLLED_OUT_KINDS.indexOf(kind)]!.copiesOf(namespace, name),
    ),
    running: runningImages(readers, request, permissions),
    coverages: Object.fromEntries(kinds.map(({ reader, coverage }) => [reader.kind.id, coverage])),
  };
}

function runningImages(
  readers: Readers,
  request: CopiesRequest,
  permissions: Permissions,
): CopiesPart['running'] {
  const pods = readers.startAndOpen(readers.directory.resolve('pods'), request, permissions);
  const clusters = pods.sharedColumn('cluster');
  const namespaces = pods.sharedColumn('namespace');
  const owners = pods.sharedColumn('workload');
  const digests = pods.sharedColumn(traitField('digests').id);
  const names = request.workloads.map(({ kindName, name }) => `${kindName}/${name}`);
  const places = new Map(
    request.workloads.map(({ namespace }, at) => [`${namespace} ${names[at]}`, at]),
  );
  const found = names.map(() => new Map<string, [string, string]>());
  const columns = [clusters, namespaces, owners, digests];
  let last: number | undefined;
  for (const slot of pods.select(
    oneOf('workload', names),
    oneOf('field:status.phase', ['Running']),
  )) {
    // A workload's pods mostly lie in neighbouring slots, and run the same images.
    if (columns.every((column) => last !== undefined && column.code(slot) === column.code(last)))
      continue;
    last = slot;
    const cluster = clusters.read(slot)!;
    const imageIds = digests.read(slot);
    const place = places.get(`${namespaces.read(slot)} ${owners.read(slot)}`);
    if (imageIds && place !== undefined)
      found[place]!.set(`${cluster} ${imageIds}`, [cluster, imageIds]);
  }
  return found.map((distinct) => [...distinct.values()]);
}
