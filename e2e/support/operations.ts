import { OPERATOR, type Caller } from '@/lib/access/caller';
import { bindOperations, type BoundOperation } from '@/lib/operations/bind';
import type { AnyOperation, RequestContext } from '@/lib/operations/operation';
import { testSignal, type LocalFleet } from './local-fleet';

export function contextOf(caller: Caller = OPERATOR): RequestContext {
  return { caller, signal: testSignal() } as RequestContext;
}

/** An operation over a fleet without peers, with the services that it needs besides the cache. */
export function bind(
  local: LocalFleet,
  operation: AnyOperation<never>,
  services = {},
): BoundOperation {
  const { fleet, readers, windows } = local;
  const shards = local.newShards();
  return bindOperations({ operation }, { fleet, readers, windows, shards, ...services } as never)
    .operation;
}

/** Returns a function that calls the operation as its route would. */
export function runnerOf(...declared: Parameters<typeof bind>) {
  const bound = bind(...declared);
  return (input: object = {}, caller?: Caller) => bound.run(bound.parse(input), contextOf(caller));
}
