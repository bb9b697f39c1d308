import type { Fleetglass } from '@/bench/fleetglass';
import { appName } from '@/bench/generator/model';
import { percentOfCore } from '@/bench/processor';
import type { Note } from '@/bench/report';
import { openViewer, type Subscription } from '@/bench/viewer';

/** What some open tabs subscribe to. */
const PAGES = [
  { topic: 'fleet' },
  { topic: 'views' },
  { topic: 'overview' },
  { topic: 'rows', request: { kind: 'pods' } },
  { topic: 'search', request: { q: 'web' } },
  { topic: 'changes' },
  { topic: 'releases' },
];

const SEARCHES = Array.from({ length: 30 }, (_, at) => {
  const queries = [appName(at), `ns:team-1${at}*`, `age>${at}d health:degraded`];
  return { topic: 'search', request: { q: queries[at % queries.length] } };
});

/** The processor time that the command takes while nothing changes in the fleet. */
export async function measureIdle(fleetglass: Fleetglass, note: Note): Promise<void> {
  const cases: [string, 'idle' | 'idleViewed', Subscription[]][] = [
    ['Idle CPU with five pages open', 'idleViewed', PAGES],
    ['… with 30 searches open', 'idleViewed', SEARCHES],
    // This comes last, when V8 has done the collections with which it shrinks its heaps after a sync.
    ['… without viewers', 'idle', []],
  ];
  for (const [row, target, subscriptions] of cases) {
    const viewer =
      subscriptions.length > 0 ? await openViewer(fleetglass, subscriptions) : undefined;
    const percent = await percentOfCore(fleetglass.process.pid!);
    note(row, `${percent.toFixed(1)}% of a core`, { [target]: percent });
    viewer?.close();
  }
}
