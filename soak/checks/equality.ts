import { FROM_CLUSTER } from '@/e2e/support/product/gateway';
import type { EventTypeList } from '@/lib/api/features/event-types';
import type { RowWindow } from '@/lib/api/window';
import { digest } from '@/lib/demo/random';
import { parseVersion } from '@/lib/gateway/wire/resource-version';
import type { KubeObject } from '@/lib/kube/object';
import type { Informer } from '@/soak/clients/informer';
import { CUSTOM, KINDS, sizeOf, verdictOn, type Kind } from '@/soak/kinds';
import type { Member } from '@/soak/members/member';
import { wholeOf, type Stage } from '@/soak/stage';
import { until, type Objection } from '@/soak/until';

/** One kind in one member, as the member itself lists it. */
interface Truth {
  cluster: string;
  kind: Kind;
  objects: KubeObject[];
}

export async function truthOf(member: Member, kind: Kind): Promise<Truth> {
  return { cluster: member.name, kind, objects: await member.list(kind) };
}

/** Each line stands for one object. */
function difference(view: string, wanted: string[], found: string[]): Objection {
  const wantedSet = new Set(wanted);
  const foundSet = new Set(found);
  const lacking = wanted.find((line) => !foundSet.has(line));
  const extra = found.find((line) => !wantedSet.has(line));
  if (lacking) return `${view} lacks ${lacking}`;
  if (extra) return `${view} has ${extra}, which the member has not`;
  return found.length !== wanted.length && `${view} has an object twice`;
}

export function windowDiffers(
  view: string,
  window: RowWindow | undefined,
  truth: Truth,
): Objection {
  const { cluster, kind, objects } = truth;
  const name = `${view} of ${kind.id} in ${cluster}`;
  if (!window) return `${name} has no snapshot`;
  const isJudged = kind === CUSTOM;
  const wanted = objects.map((object) => {
    const { namespace, name, uid, resourceVersion } = object.metadata;
    return [namespace, name, uid, resourceVersion, isJudged ? verdictOn(object) : ''].join(' ');
  });
  const found = window.rows
    .filter((row) => row.cluster === cluster)
    .map(({ namespace, name, uid, resourceVersion, health }) =>
      [namespace, name, uid, resourceVersion, isJudged ? health?.status : ''].join(' '),
    );
  const counted = window.facets.cluster[cluster] ?? 0;
  return (
    difference(name, wanted, found) ||
    (counted !== objects.length && `${name} counts ${counted} of ${objects.length}`) ||
    (window.total !== window.rows.length && `${name} has the wrong total, ${window.total}`)
  );
}

export function informerDiffers(informer: Informer, { cluster, kind, objects }: Truth): Objection {
  const lineOf = ({ metadata, spec, status, data }: KubeObject, version = ''): string => {
    const content = digest(JSON.stringify([metadata.labels, spec, status, data])).slice(0, 12);
    return [metadata.namespace, metadata.name, metadata.uid, version, content].join(' ');
  };
  const wanted = objects.map((object) => lineOf(object, object.metadata.resourceVersion));
  const found = [...informer.objects.values()]
    .filter(({ metadata }) => metadata.annotations?.[FROM_CLUSTER] === cluster)
    .map((copy) => lineOf(copy, parseVersion(copy.metadata.resourceVersion ?? '')?.upstream));
  return difference(`the /k8s watch of ${kind.id} in ${cluster}`, wanted, found);
}

async function eventTypesDiffer({ subject }: Stage, truth: Truth): Promise<Objection> {
  const { cluster, objects } = truth;
  const { items } = await subject.product.get<EventTypeList>('/api/event-types', { cluster });
  return difference(
    `the controller in ${cluster}`,
    objects.map((object) => `${object.metadata.name} size-${sizeOf(object)}`),
    items.map(({ emitter, type }) => `${emitter.name} ${type}`),
  );
}

export function readCache({ subject }: Stage, kind: Kind, limit?: number): Promise<RowWindow> {
  const whole = wholeOf(kind);
  return subject.product.get('/api/rows', { kind: whole.kind, limit: limit ?? whole.limit! });
}

async function viewsDiffer(stage: Stage, truth: Truth): Promise<Objection> {
  const { kind } = truth;
  return (
    windowDiffers('the cache', await readCache(stage, kind), truth) ||
    windowDiffers('the open window', stage.tab.windows[KINDS.indexOf(kind)], truth) ||
    informerDiffers(stage.informers.get(kind)!, truth) ||
    (kind === CUSTOM && (await eventTypesDiffer(stage, truth)))
  );
}

/** Holds the member's writes, and waits until every view of it equals what it lists. */
export function expectEqual(stage: Stage, member: Member, kinds = KINDS): Promise<void> {
  return member.writer.holding(async () => {
    for (const kind of kinds) {
      const truth = await truthOf(member, kind);
      await until(() => viewsDiffer(stage, truth));
    }
  });
}
