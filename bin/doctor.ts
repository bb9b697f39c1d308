import { setMaxListeners } from 'node:events';
import { Command } from 'commander';
import { systemClock } from '@/lib/async/clock';
import { DEFAULT_TIMINGS } from '@/lib/clusters/timings';
import { examine } from '@/lib/doctor/examine';
import { needsIn } from '@/lib/doctor/needs';
import {
  describeFinding,
  IMPERSONATION_NOTE,
  printable,
  outcomeOf,
  type Outcome,
} from '@/lib/doctor/report';
import { supplyClusters, type Supply } from '@/lib/runtime/cluster-supply';
import { unknownHub } from '@/lib/runtime/config-stores';
import type { Settings } from '@/lib/runtime/settings/definitions';
import { refuseContradictions } from '@/lib/runtime/settings/resolve';
import { PluginGate } from '@/lib/sources/credentials/plugin-gate';
import { standaloneClient } from '@/lib/sources/standalone-client';
import { settingsOf, withSettings } from './setting-options';

const NO_NAMES = { nameOf: () => undefined, remember: () => undefined };

export function doctorCommand(): Command {
  return withSettings(new Command('doctor'))
    .description(
      'tell for each context whether it connects, as whom, and which permissions it lacks',
    )
    .action(async (_, command: Command) => {
      const lifetime = new AbortController();
      setMaxListeners(0, lifetime.signal);
      // Credential plugins run in process groups of their own, which Ctrl-C does not reach.
      process.once('exit', () => lifetime.abort()).once('SIGINT', () => process.exit(130));
      const isWell = await doctor(settingsOf(command), lifetime.signal).finally(() =>
        lifetime.abort(),
      );
      process.exitCode = isWell ? 0 : 1;
    });
}

async function doctor(settings: Settings, signal: AbortSignal): Promise<boolean> {
  refuseContradictions(settings);
  let supply!: Supply;
  await supplyClusters({
    settings,
    environment: process.env,
    names: NO_NAMES,
    onSupply: (one) => (supply ??= one),
    clock: systemClock,
    signal,
  });
  const clusters = supply.clusters.filter(({ origin }) => origin !== 'demo');
  for (const warning of supply.warnings) console.log(`${printable(warning)}\n`);
  if (settings.etcd.length > 0)
    console.log('--etcd is not checked: its clusters have no API server to ask.\n');
  if (clusters.length === 0) {
    console.log('There is no context to check. Name a kubeconfig with --kubeconfig or KUBECONFIG.');
    return false;
  }

  const { auth, readOnly: isReadOnly, hub, hubWrites: writesToHub } = settings;
  const names = clusters.map(({ name }) => name);
  if (hub !== undefined && !names.includes(hub)) throw unknownHub(hub, names);
  const plans = { isForTeam: auth !== 'token', isReadOnly, hub, writesToHub };
  const options = { gate: new PluginGate(), timeoutMs: DEFAULT_TIMINGS.pluginTimeoutMs, signal };
  const examined = clusters.map((config) =>
    examine(
      config,
      (apiServer) => standaloneClient(apiServer, options),
      needsIn(config.name, plans),
      signal,
    ),
  );
  const counts: Record<Outcome, number> = { ok: 0, limited: 0, failed: 0 };
  for (const pending of examined) {
    const finding = await pending;
    counts[outcomeOf(finding)]++;
    console.log(describeFinding(finding));
  }
  if (plans.isForTeam) console.log(IMPERSONATION_NOTE);
  console.log(`${counts.ok} ok, ${counts.limited} limited, ${counts.failed} failed`);
  return counts.failed === 0;
}
