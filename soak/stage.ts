import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { saveRule } from '@/e2e/support/product/rules';
import { LIMITS } from '@/lib/api/limits';
import type { WindowParameters } from '@/lib/api/requests';
import { Informer } from './clients/informer';
import { Tab } from './clients/tab';
import { KINDS, RULE, type Kind } from './kinds';
import { Member, type Traits } from './members/member';
import { Subject } from './product/subject';

/** The members, Fleetglass, and the clients that stay connected to it through every fault. */
export interface Stage {
  members: Member[];
  subject: Subject;
  /** It has a window for each of `KINDS`, in that order. */
  tab: Tab;
  informers: Map<Kind, Informer>;
  signal: AbortSignal;
}

export function wholeOf({ id }: Kind): WindowParameters {
  return { kind: id, limit: LIMITS.windowRows };
}

/** No process, socket or file outlives the call. */
export async function withStage<Result>(
  traits: Traits[],
  seed: string,
  play: (stage: Stage) => Promise<Result>,
): Promise<Result> {
  const lifetime = new AbortController();
  const files = new AbortController();
  const { signal } = lifetime;
  setMaxListeners(0, signal);
  const stops: (() => Promise<unknown>)[] = [];
  const defer = (stop: () => Promise<unknown>): void => void stops.unshift(stop);
  try {
    const scratch = scratchFolder(files.signal);
    const starts = traits.map((one) => Member.start(one, seed, scratch, { signal, defer }));
    // One that fails must not leave the others half started.
    await Promise.allSettled(starts);
    const members = await Promise.all(starts);

    const contexts = Object.fromEntries(members.map(({ name, context }) => [name, context]));
    const kubeconfig = scratch.write('kubeconfig', kubeconfigOf(contexts));
    const subject = await Subject.start(kubeconfig, join(scratch.folder, 'data'));
    defer(() => subject.product.stop('SIGKILL'));
    await saveRule(subject.product, RULE);

    const tab = new Tab(subject.product, KINDS.map(wholeOf), signal);
    const informers = new Map(
      KINDS.map((kind) => [kind, new Informer(subject.product, kind, signal)]),
    );
    for (const client of [tab, ...informers.values()]) void client.run();
    return await play({ members, subject, tab, informers, signal });
  } finally {
    lifetime.abort();
    for (const stop of stops) await stop();
    files.abort();
  }
}
