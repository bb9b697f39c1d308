import { answerCalls } from '@/bench/child';
import { serveWorld, type WorldServer } from '@/bench/generator/server';
import type { KeyPair } from '@/e2e/support/certificates';
import type { RealShape } from './model';
import { RealWorld } from './world';

let world: RealWorld;
let server: WorldServer;

const calls = {
  async start(shape: RealShape, tls: KeyPair) {
    server = await serveWorld((world = new RealWorld(shape)), tls);
    return server.port;
  },
  setCrashing: (every: number, seconds: number) => world.setCrashing(every, seconds),
  rollOut: (every: number, seconds: number) => world.rollOut(every, seconds),
  setDown: (isDown: boolean) => server.setDown(isDown),
  requests: () => server.requests,
  item: (cluster: number, resource: string, place: number) => world.item(cluster, resource, place),
};

export type RealCalls = typeof calls;

answerCalls(calls);
