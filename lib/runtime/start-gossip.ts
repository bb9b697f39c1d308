import type { ChangeSignal } from '@/lib/async/changes';
import type { Interpreters } from '@/lib/interpreter/interpreters';
import { gossiper } from '@/lib/shards/gossip';
import type { SavedExchange } from '@/lib/shards/saved-exchange';
import type { Core } from './start-core';

const GOSSIP_MS = 1000;

/**
 * Exchanges status and saved items with the other replicas each second. It resolves after the first
 * exchange, so that this replica honours their sign-outs from its first request.
 */
export async function startGossip(
  core: Core,
  own: { saved: SavedExchange; interpreters: Interpreters; changes: ChangeSignal },
): Promise<void> {
  const { fleet, shards, status, log, signal } = core;
  const gossip = gossiper(
    fleet,
    shards,
    {
      status: () => status.own,
      warn: (warning) => status.setWarning('replicas', warning),
      setPeers: (peers) => status.setPeers(peers),
      configuration: () => [own.interpreters.rules?.rules ?? [], fleet.policy.registries],
      changes: own.changes,
    },
    signal,
  );

  async function exchange(): Promise<void> {
    try {
      await Promise.all([gossip(), own.saved.catchUp()]);
    } catch (error) {
      if (!signal.aborted) log.error({ err: error }, 'Cannot keep up with the other replicas.');
    }
  }

  async function repeat(): Promise<void> {
    for (;;) {
      await fleet.clock.sleep(GOSSIP_MS, signal);
      if (signal.aborted) return;
      await exchange();
    }
  }

  await exchange();
  void repeat();
}
