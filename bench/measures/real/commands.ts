import assert from 'node:assert/strict';
import type { RealFleet } from '@/bench/fleet';
import { seconds, type Note } from '@/bench/report';
import { timed } from '@/bench/statistics';
import { runIn } from '@/e2e/support/product/interpret-command';

/** Times the commands whose work grows with the fleet. `home` is that of the running server. */
export async function measureCommands(fleet: RealFleet, home: string, note: Note): Promise<void> {
  for (const args of [
    ['doctor', '--kubeconfig', fleet.kubeconfig],
    ['backup', 'copy'],
  ]) {
    const [{ code, out, err }, time] = await timed(() => runIn(home, args));
    assert.equal(code, 0, out + err);
    note(`\`fleetglass ${args[0]}\``, seconds(time / 1000));
  }
}
