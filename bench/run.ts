import { Command, Option } from 'commander';
import { cpus, totalmem } from 'node:os';
import { BY_CLUSTER, BY_KIND } from '@/e2e/support/servers/shared-etcd';
import { withFleet } from './fleet';
import { withFleetglass } from './fleetglass';
import type { FleetShape } from './generator/model';
import { measureApply } from './measures/apply';
import { measureBrowser } from './measures/browser';
import { measureBudget } from './measures/budget';
import { measureControllers } from './measures/controllers';
import { encodePods, measureEtcd } from './measures/etcd';
import { measureGateway } from './measures/gateway';
import { measureHistory } from './measures/history';
import { measureIdle } from './measures/idle';
import { measureKeys } from './measures/keys';
import { measureMassFailure } from './measures/mass-failure';
import { measureNode } from './measures/node';
import { measureEventFlood, measureLargeObjects } from './measures/other-kinds';
import { measureOverload } from './measures/overload';
import { measureOverviewAndSearch } from './measures/overview-and-search';
import { measureParsers, measureRefusals } from './measures/parsers';
import { measureQueries } from './measures/queries';
import { measureRules } from './measures/rules';
import { measureShards } from './measures/shards';
import { measureAgeing, measureRemoval } from './measures/steadiness';
import { measureStalledViewers, measureStreams } from './measures/streams';
import {
  measureBareParse,
  measureInformers,
  measureSync,
  measureSyncWithFaultyClusters,
} from './measures/sync';
import { measureOpenOverviews, measureTeam } from './measures/team';
import { FLEETS, measureRealFleet, partsOf } from './real-fleets';
import { Report, type Note } from './report';

const PODS_PER_CLUSTER = 10_000;

/** Informers would need tens of gigabytes beyond this. */
const MOST_PODS_FOR_INFORMERS = 100_000;

const PARTS_BY_SIZE = [
  'peers',
  'idle',
  'queries',
  'insight',
  'gateway',
  'streams',
  'browser',
  'steady',
  'rules',
  'removal',
];
const PARTS = [
  ...partsOf('real'),
  ...partsOf('small'),
  ...PARTS_BY_SIZE,
  'keys',
  'history',
  'shapes',
  'kinds',
  'budget',
  'overload',
  'controllers',
  'team',
  'etcd',
  'parsers',
  'limits',
  'shards',
  'node',
  'apply',
];

const { pods, only, runs } = new Command('npm run bench --')
  .addOption(
    new Option('--pods <counts...>', 'multiples of 10,000').default(['10000', '100000', '1000000']),
  )
  .addOption(
    new Option('--only <parts...>', 'what to measure')
      .choices(['real', 'small', ...PARTS])
      .default(PARTS),
  )
  .addOption(
    new Option('--runs <count>', 'how many runs each figure is the median of').default('1'),
  )
  .parse()
  .opts<{ pods: string[]; only: string[]; runs: string }>();

const sizes = pods.map(Number);
if (sizes.some((size) => !(size > 0) || size % PODS_PER_CLUSTER !== 0)) {
  throw new Error('--pods takes multiples of 10000.');
}
const wants = (...parts: string[]): boolean =>
  parts.some((part) => only.includes(part) || only.includes(part.split('-')[0]!));
const shapeOf = (size: number): FleetShape => ({
  clusters: size / PODS_PER_CLUSTER,
  podsPerCluster: PODS_PER_CLUSTER,
});
const titleOf = (size: number): string => `${size.toLocaleString('en')} pods`;
const unreported: Note = () => undefined;

function measureSize(size: number, note: Note): Promise<void> {
  return withFleet(shapeOf(size), async (fleet) => {
    const bare = wants('peers') ? await measureBareParse(fleet, note) : undefined;
    if (wants('peers') && size <= MOST_PODS_FOR_INFORMERS) await measureInformers(fleet, note);
    await withFleetglass(fleet, [], async (fleetglass) => {
      await measureSync(fleet, fleetglass, note, bare);
      if (wants('idle')) await measureIdle(fleetglass, note);
      if (wants('queries')) await measureQueries(fleet, fleetglass, note);
      if (wants('insight')) await measureOverviewAndSearch(fleet, fleetglass, note);
      if (wants('gateway')) await measureGateway(fleet, fleetglass, note);
      if (wants('streams')) {
        await measureStreams(fleet, fleetglass, note, { viewers: 1, windows: 1 });
        await measureStreams(fleet, fleetglass, note, { viewers: 200, windows: 50 });
      }
      if (wants('browser')) await measureBrowser(fleet, fleetglass, note);
      if (wants('steady') && fleet.shape.clusters > 1) {
        await measureStalledViewers(fleet, fleetglass, note);
        await measureAgeing(fleet, fleetglass, note);
      }
      if (wants('rules')) await measureRules(fleet, fleetglass, note);
      if (wants('removal') && fleet.shape.clusters > 1)
        await measureRemoval(fleet, fleetglass, note);
    });
  });
}

function measureShape(shape: FleetShape, note: Note): Promise<void> {
  return withFleet(shape, (fleet) =>
    withFleetglass(fleet, [], async (fleetglass) => {
      await measureSync(fleet, fleetglass, note);
      await measureQueries(fleet, fleetglass, note);
    }),
  );
}

function measureKind(measure: typeof measureEventFlood, note: Note): Promise<void> {
  return withFleet({ ...shapeOf(100_000), largeObjects: 50 }, (fleet) =>
    withFleetglass(fleet, [], async (fleetglass) => {
      await measureSync(fleet, fleetglass, unreported);
      await measure(fleet, fleetglass, note);
    }),
  );
}

const byFleet = new Report();
const byEntries = new Report();
const bySize = new Report();
const byKey = new Report();
const byShape = new Report();
const byKind = new Report();
const byLoad = new Report();
const byInstance = new Report();
const byUser = new Report();
const byLayout = new Report();
const byShards = new Report();
const byParser = new Report();
const byLimit = new Report();
const byNode = new Report();
const byObjects = new Report();

async function measureAll(): Promise<void> {
  for (const name of ['real', 'small'] as const) {
    if (!wants(...partsOf(name))) continue;
    const note = byFleet.column(FLEETS[name].title, name);
    await measureRealFleet(name, (step) => wants(`${name}-${step}`), note);
  }
  if (wants('history')) await measureHistory(byEntries.column('A million entries', 'real'));
  const largest = Math.max(...sizes);
  if (wants(...PARTS_BY_SIZE)) {
    for (const size of sizes) await measureSize(size, bySize.column(titleOf(size), size));
  }
  for (const size of wants('keys') ? sizes : []) {
    await withFleet({ ...shapeOf(size), hasNodes: true }, (fleet) =>
      withFleetglass(fleet, [], async (fleetglass) => {
        await measureSync(fleet, fleetglass, unreported);
        await measureKeys(fleet, fleetglass, byKey.column(titleOf(size), size));
      }),
    );
  }
  if (wants('shapes')) {
    await measureShape(
      { clusters: 1, podsPerCluster: 150_000 },
      byShape.column('One cluster of 150,000 pods'),
    );
    await measureShape(
      { ...shapeOf(largest), uniqueLabels: true },
      byShape.column(`${titleOf(largest)} with unique labels`, largest),
    );
    await withFleet({ ...shapeOf(100_000), faulty: 5 }, (fleet) => {
      const note = byShape.column('100,000 pods beside 5 dead and 5 slow clusters');
      return withFleetglass(fleet, [], (fleetglass) =>
        measureSyncWithFaultyClusters(fleetglass, fleet.pods, note),
      );
    });
  }
  if (wants('kinds')) {
    await measureKind(measureEventFlood, byKind.column('A flood of Events'));
    await measureKind(measureLargeObjects, byKind.column('ConfigMaps of 1 MB'));
  }

  if (wants('budget')) {
    const note = byKind.column('500,000 pods, a budget of 500 MB');
    await withFleet(shapeOf(500_000), (fleet) => measureBudget(fleet, 500e6, note));
  }

  if (wants('overload')) {
    const note = byLoad.column('100,000 pods in 40 clusters');
    await withFleet({ clusters: 40, podsPerCluster: 2500 }, (fleet) =>
      measureOverload(fleet, note),
    );
    await measureMassFailure(note);
  }

  if (wants('controllers')) {
    await measureControllers(byInstance.column('50 clusters with 20 source CRDs each', 100_000));
  }

  if (wants('team')) {
    const note = byUser.column('50 clusters of 1,000 namespaces and 2,000 pods', 100_000);
    await withFleet({ clusters: 50, podsPerCluster: 2000, tenants: 1000 }, (fleet) =>
      measureTeam(fleet, note),
    );
    const hooked = byUser.column(
      '10 such clusters with a webhook authorizer and `--rbac-first`',
      100_000,
    );
    await withFleet(
      { clusters: 10, podsPerCluster: 2000, tenants: 1000, hasWebhook: true },
      (fleet) => measureOpenOverviews(fleet, 50, hooked, ['--rbac-first']),
    );
  }

  if (wants('etcd')) {
    const stored = await encodePods();
    for (const template of [BY_KIND, BY_CLUSTER]) {
      await measureEtcd(template, stored, byLayout.column(`\`${template}\``));
    }
  }

  if (wants('shards')) {
    await withFleet(shapeOf(largest), async (fleet) => {
      await measureShards(fleet, { total: 1, by: 'uid' }, byShards.column(titleOf(largest)));
      for (const by of ['uid', 'cluster'] as const) {
        for (const total of [2, 4])
          await measureShards(fleet, { total, by }, byShards.column(`${total} shards by ${by}`));
      }
    });
  }

  if (wants('parsers')) await measureParsers(byParser.column('Ten times the input costs'));
  if (wants('limits')) await measureRefusals(byLimit.column('Refused in'));
  if (wants('node')) await measureNode(byNode.column('A real node', 'node'));
  if (wants('apply')) {
    for (const objects of [10, 1000, 10_000]) {
      const title = `An apply of ${objects.toLocaleString('en')} objects`;
      await measureApply(objects, byObjects.column(title, 'apply'));
    }
  }
}

for (let run = 0; run < Number(runs); run++) await measureAll();

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(
  `${cpus().length} cores of ${cpus()[0]?.model}, ${memory}, Node ${process.versions.node}\n`,
);
console.log(
  [
    byFleet,
    byEntries,
    bySize,
    byKey,
    byShape,
    byKind,
    byLoad,
    byInstance,
    byUser,
    byLayout,
    byShards,
    byParser,
    byLimit,
    byNode,
    byObjects,
  ]
    .map((report) => report.toMarkdown())
    .filter(Boolean)
    .join('\n'),
);
