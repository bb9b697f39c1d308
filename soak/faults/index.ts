import type { Fault } from './fault';
import { cutMidObject, refuseConnections, silenceLink, silenceSockets, slowLink } from './network';
import { killHistory, killProduct, killThread, sleepMachine, stopProcess } from './process';
import { stallBrowser, stallWatch } from './readers';
import {
  compactHistory,
  deleteCrd,
  expireCredentials,
  killApiServer,
  restoreEtcd,
  stormOf,
} from './server';

/** Every kind of fault. The weights add up to 500, and the slow kinds have the small ones. */
const FAULTS = {
  'killed-member': { weight: 12, onCluster: killApiServer, isSlow: true },
  'restored-etcd': { weight: 8, onCluster: restoreEtcd, isSlow: true },
  'compacted-etcd': { weight: 30, onCluster: compactHistory, suits: (one) => !one.hasWatchCache },
  'deleted-crd': { weight: 35, onCluster: deleteCrd },
  'expired-credentials': { weight: 50, onCluster: expireCredentials },
  'storm-410': { weight: 25, onCluster: stormOf(410) },
  'storm-429': { weight: 25, onCluster: stormOf(429) },
  'storm-500': { weight: 30, onCluster: stormOf(500) },
  'cut-mid-object': { weight: 106, onCluster: cutMidObject },
  'refused-connections': { weight: 60, onCluster: refuseConnections },
  'silent-link': { weight: 10, onCluster: silenceLink, isSlow: true },
  'silent-sockets': { weight: 8, onCluster: silenceSockets, isSlow: true },
  'slow-link': { weight: 5, onCluster: slowLink, isSlow: true, suits: (one) => one.hasLongList },
  'stalled-browser': { weight: 30, onCluster: stallBrowser({ untilClosed: false }) },
  'dead-browser': { weight: 4, onCluster: stallBrowser({ untilClosed: true }), isSlow: true },
  'stalled-watch': { weight: 15, onCluster: stallWatch },
  'killed-ingest': { weight: 8, onProduct: killThread('ingest'), within: 0.6 },
  'killed-interpreter': { weight: 8, onProduct: killThread('interpreter'), within: 0.6 },
  'killed-controllers': { weight: 8, onProduct: killThread('controller'), within: 0.6 },
  'killed-history': { weight: 8, onProduct: killHistory, within: 0.6 },
  'stopped-process': { weight: 4, onProduct: stopProcess },
  'sleeping-machine': { weight: 6, onProduct: sleepMachine },
  'killed-process': { weight: 5, onProduct: killProduct, within: 0.2 },
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof FAULTS;

export const FAULT_NAMES = Object.keys(FAULTS) as FaultName[];

export function faultNamed(name: FaultName): Fault {
  return FAULTS[name];
}
