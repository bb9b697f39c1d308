import { setTimeout } from 'node:timers/promises';
import type { Fleet } from '@/lib/cache/fleet';
import type { Connection } from './backend';
import { DEFAULT_TIMINGS } from './timings';
import { kindId, type ServedResource } from '@/lib/kube/reference';
import { ApiServerSource } from '@/lib/sources/api-server/api-server-source';
import type { Source } from '@/lib/sources/source';
import { SourceError } from '@/lib/sources/source-error';

const POLL_MS = 25;

/** The hub's connection, once its first attempt is over. Throws a SourceError if there is none. */
export async function hubContact(
  fleet: Fleet,
  hub: string,
  served: ServedResource,
  signal?: AbortSignal,
): Promise<Required<Pick<Connection, 'client' | 'signal'>>> {
  while (fleet.clusters.find(hub)?.status.state === 'syncing') {
    await setTimeout(POLL_MS, undefined, { signal, ref: false });
  }
  const member = fleet.clusters.find(hub);
  if (!member?.connection?.client) {
    throw new SourceError('unreachable', member?.status.message ?? 'its context is gone');
  }
  const { catalog, client, signal: until } = member.connection;
  if (catalog.resources.has(kindId(served))) return { client, signal: until };
  const advice = "install Karmada, or the CRD in Fleetglass's deploy folder";
  throw new SourceError('not-found', `it does not serve ${kindId(served)}; ${advice}`);
}

/** One kind of the hub, through whichever connection the fleet has to it at the time. */
export function hubSource(fleet: Fleet, hub: string, served: ServedResource): Source {
  const connect = async (signal: AbortSignal): Promise<Source> => {
    const { client } = await hubContact(fleet, hub, served, signal);
    const { watchSilenceMs } = DEFAULT_TIMINGS;
    const keyOf = (_: string, name: string): string => name;
    return new ApiServerSource({ client, served, namespace: '', keyOf, watchSilenceMs });
  };
  return {
    async *list(signal) {
      yield* (await connect(signal)).list(signal);
    },
    async *watch(version, signal, isBrief) {
      yield* (await connect(signal)).watch(version, signal, isBrief);
    },
    latestVersion: async (signal) => (await connect(signal)).latestVersion(signal),
  };
}
