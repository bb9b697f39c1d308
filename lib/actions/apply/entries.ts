import { isSilence, Refusal } from '@/lib/actions/refusals';
import type { Address, Remote } from '@/lib/actions/remote';
import type { ActionTarget } from '@/lib/api/features/actions';
import { targetKey } from '@/lib/api/values/actions';
import type { KubeObject } from '@/lib/kube/object';
import { kindId, type ServedResource } from '@/lib/kube/reference';
import { kindFinder } from './kinds';
import { manifestMistake, type Item } from './manifest';

/** One object of the manifest in one cluster. */
export interface Entry {
  item: Item;
  target: ActionTarget;
  address: Address;
  /** The item's object, in the namespace that it goes to. */
  object: KubeObject;
  /** Why it cannot be applied to this cluster. */
  failure?: unknown;
}

/** Stands for the id of a kind that the cluster does not serve, or cannot be asked about. */
export function guessedKindId({ group, object }: Item): string {
  return kindId({ group, resource: object.kind.toLowerCase() });
}

/** Places each item in the cluster. Throws if two of them are the same object. */
export async function entriesIn(
  cluster: string,
  remote: Remote,
  items: Item[],
  defaultNamespace: string,
): Promise<Entry[]> {
  const findKind = kindFinder(remote, items);
  const entries = new Map<string, Entry>();
  /** Once the cluster fails to answer, the other kinds do not wait for it. */
  let silence: unknown;
  for (const item of items) {
    const { apiVersion, kind, metadata } = item.object;
    let served: ServedResource | undefined;
    let failure = silence;
    try {
      if (!silence) served = await findKind(item);
    } catch (error) {
      failure = error;
      if (isSilence(error)) silence = error;
    }
    if (!served)
      failure ??= new Refusal(
        `At line ${item.lineOf(['kind'])} of the manifest: the cluster does not serve the kind "${kind}" in ${apiVersion}.`,
      );
    const isNamespaced = served ? served.namespaced : Boolean(metadata.namespace);
    const namespace = isNamespaced ? metadata.namespace || defaultNamespace : '';
    const id = served ? kindId(served) : guessedKindId(item);
    const target = { cluster, kind: id, namespace, name: metadata.name };
    const earlier = entries.get(targetKey(target));
    if (earlier) {
      const problem = `the ${kind} ${metadata.name} is already at line ${earlier.item.lineOf([])}`;
      throw manifestMistake(item.lineOf([]), problem);
    }
    entries.set(targetKey(target), {
      item,
      target,
      address: { ...target, served },
      object: { ...item.object, metadata: { ...metadata, namespace: namespace || undefined } },
      failure,
    });
  }
  return [...entries.values()];
}
