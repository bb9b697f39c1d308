import assert from 'node:assert/strict';
import { withFleetglass } from '@/bench/fleetglass';
import { seconds, type Note } from '@/bench/report';
import { timed } from '@/bench/statistics';
import { preview, run } from '@/e2e/support/product/actions';
import { apply, configMap } from '@/e2e/support/product/writes';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';
import { toYaml } from '@/lib/yaml/writer';

const CLUSTERS = ['east', 'west'];

function manifestOf(prefix: string, count: number): string {
  return Array.from({ length: count }, (_, index) =>
    toYaml(configMap(`${prefix}-${index}`, { index: `${index}` })),
  ).join('---\n');
}

/** Creates that many ConfigMaps over two real API servers, and has kubectl create as many in a loop over them. */
export async function measureApply(objects: number, note: Note): Promise<void> {
  const each = objects / CLUSTERS.length;
  const fleet = await startRealFleet({ clusters: CLUSTERS });
  const theirs = manifestOf('theirs', each);
  async function loop(...flags: string[]): Promise<void> {
    for (const name of CLUSTERS)
      await fleet.cluster(name).kubectl(['apply', '--server-side', '-f', '-', ...flags], theirs);
  }

  await withFleetglass(fleet, [], async (fleetglass) => {
    await fleetglass.rows({ kind: 'pods', wait: 30 });
    // This fills kubectl's cache of discovery, and lets the API servers build their schemas.
    await loop('--dry-run=server');
    const action = apply(manifestOf('ours', each), CLUSTERS);
    const [, theirDryRunMs] = await timed(() => loop('--dry-run=server'));
    const [checked, dryRunMs] = await timed(() => preview(fleetglass, action));
    const [, theirRunMs] = await timed(() => loop());
    const [results, runMs] = await timed(() => run(fleetglass, action, checked));
    assert.equal(results.filter(({ outcome }) => outcome === 'done').length, objects);
    note('Dry run: a kubectl loop', seconds(theirDryRunMs / 1000));
    note('Dry run: Fleetglass', seconds(dryRunMs / 1000), {
      applyTimesKubectl: dryRunMs / theirDryRunMs,
    });
    note('Run: a kubectl loop', seconds(theirRunMs / 1000));
    note('Run: Fleetglass', seconds(runMs / 1000), { applyTimesKubectl: runMs / theirRunMs });
  }).finally(() => fleet.stop());
}
