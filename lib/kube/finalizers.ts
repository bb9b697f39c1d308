import { listAt, type KubeObject } from './object';

/** A Namespace has a second list, which only its `finalize` subresource can change. */
export function specFinalizersOf(kind: string, object: KubeObject): string[] {
  return kind === 'namespaces' ? listAt(object, 'spec', 'finalizers').map(String) : [];
}

/** The finalizers for which an object waits. One that is not being deleted waits for none. */
export function awaitedFinalizers(kind: string, object: KubeObject): string[] {
  const { deletionTimestamp, finalizers = [] } = object.metadata;
  return deletionTimestamp ? [...finalizers, ...specFinalizersOf(kind, object)] : [];
}
