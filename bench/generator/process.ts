import { answerCalls } from '@/bench/child';
import type { KeyPair } from '@/e2e/support/certificates';
import type { FleetShape } from './model';
import { serveWorld } from './server';
import { World, type Churn } from './world';

let world: World;

const calls = {
  start: async (shape: FleetShape, tls: KeyPair) =>
    (await serveWorld((world = new World(shape)), tls)).port,
  churn: (churn: Churn) => world.churn(churn),
  changeAll: () => world.changeAll(),
  expire: () => world.expire(),
  floodEvents: (total: number, kept: number) => world.floodEvents(total, kept),
  revoke: (cluster: number, namespace: string) =>
    world.tenancy.revoke(cluster, namespace, world.watches),
  generations: () => world.generations,
  item: (cluster: number, resource: string, place: number) => world.item(cluster, resource, place),
};

export type GeneratorCalls = typeof calls;

answerCalls(calls);
