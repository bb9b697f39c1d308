import { changesRequest } from '@/lib/api/features/changes';
import { chartsRequest, type Charts, type ObjectUsage } from '@/lib/api/features/charts';
import { objectRequest } from '@/lib/api/parameters';
import { CHARTED_KINDS, MEASURED_KINDS } from '@/lib/api/values/charts';
import { anyChange } from '@/lib/async/changes';
import { changes } from '@/lib/history/operations';
import type { OwnChanges } from '@/lib/history/own-changes';
import { type Services, operation } from '@/lib/operations/operation';
import { readPart } from '@/lib/scatter/scatter-gather';
import { OBJECT_PARTS } from '@/lib/tables/read-object';
import { readCharts } from './charts';
import type { PrometheusStores } from './prometheus/stores';
import type { RecentSamples } from './recent-samples';
import { REVISION_KINDS, revisionsIn, type RevisionsRequest } from './revisions';
import { rolloutsOf } from './rollouts';
import { readSubject } from './subject';
import { readUsage } from './usage';

/** metrics-server has a new sample every 15 s at best. */
const POLL_MS = 10_000;
const MOST_CHANGES = 200;

interface UsageServices extends Services {
  recentSamples: RecentSamples;
}

interface ChartServices extends Services {
  prometheus: PrometheusStores;
  ownChanges: OwnChanges;
}

export const objectUsage = operation({
  summary: 'The present CPU and memory of a pod or a node, with recent samples.',
  input: objectRequest,
  parts: OBJECT_PARTS,
  async run(request, call, services: UsageServices): Promise<ObjectUsage> {
    const subject = await readSubject(request, MEASURED_KINDS, call, services);
    return readUsage(subject, call, services.recentSamples, () => services.readers.clock.now());
  },
  topic: { changes: () => anyChange(), gapMs: POLL_MS, maxAgeMs: () => POLL_MS, holdsNoRows: true },
});

export const charts = operation({
  summary: 'CPU, memory, throttling and restarts over time, from Prometheus.',
  input: chartsRequest,
  parts: {
    ...OBJECT_PARTS,
    ...changes.parts!,
    revisions: readPart((request: RevisionsRequest, { permissions }, { readers }: Services) =>
      revisionsIn(readers, request, permissions),
    ),
  },
  async run({ range, ...request }, call, services: ChartServices): Promise<Charts> {
    const subject = await readSubject(request, CHARTED_KINDS, call, services);
    const { cluster, namespace, name, object } = subject;
    const kind = REVISION_KINDS[subject.kind];
    const owner = { owner: `${object.kind}/${name}`, uid: object.metadata.uid ?? '' };
    const results =
      kind && cluster.catalog?.resources.has(kind)
        ? await call.ask.revisions(
            { cluster: cluster.name, namespace, kind, ...owner },
            call.caller,
          )
        : undefined;
    const revisions = results?.parts.flatMap((part) => part.revisions) ?? [];
    const updates = { kind: subject.kind, cluster: cluster.name, namespace, name, type: 'updated' };
    const asked = changesRequest.parse({ ...updates, since: range, limit: MOST_CHANGES });
    const recorded = kind ? (await changes.run(asked, call, services)).items : [];
    const rollouts = rolloutsOf(
      revisions,
      recorded.filter(({ uid }) => uid === owner.uid),
    );
    const { prometheus, readers } = services;
    const drawn = await readCharts(
      { subject, range, revisions, rollouts },
      call,
      prometheus,
      readers.clock,
    );
    return { ...drawn, coverage: results?.cover((part) => part.coverage) ?? subject.coverage };
  },
});
