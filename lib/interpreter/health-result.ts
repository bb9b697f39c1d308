import type { Component, Requirements } from '@/lib/api/features/interpreter-operations';
import type { Health } from '@/lib/api/window';
import { valueAt } from '@/lib/kube/object';
import { describeProblem, type Outcome, type Script } from './script';

/** A script may put a whole log in its message, and a message is kept for every row. */
const LONGEST_MESSAGE = 1000;

/** What a row shows for a health script's outcome. */
export function healthOf({ results, error }: Pick<Outcome, 'results' | 'error'>): Health | null {
  if (error) return { status: 'Unknown', message: describeProblem(error) };
  if (results?.healthy === true) return { status: 'Healthy', message: '' };
  if (results?.healthy === false) return { status: 'Degraded', message: '' };
  const health = results?.health as Health | null;
  return health && { ...health, message: health.message.slice(0, LONGEST_MESSAGE) };
}

/** What a row shows for the outcome of InterpretReplica, or of InterpretComponent in its place. */
export function scaleOf({ results = {} }: Outcome): {
  replicas: number | null;
  requests: Record<string, string>;
} {
  const components = results.components as Component[] | null | undefined;
  const total = components?.reduce((sum, { replicas }) => sum + replicas, 0);
  return {
    replicas: (results.replica as number | undefined) ?? total ?? null,
    requests: (results.requires as Requirements | null | undefined)?.resourceRequest ?? {},
  };
}

/** Argo CD asks no script about an object that is being deleted, unless it is one of its hooks. */
export function outcomeWhileDeleting({ purpose }: Script, object: unknown): Outcome | undefined {
  if (purpose !== 'ArgoHealth' || !valueAt(object, 'metadata', 'deletionTimestamp')) return;
  const finalizers = valueAt(object, 'metadata', 'finalizers');
  if (Array.isArray(finalizers) && finalizers.includes('argocd.argoproj.io/hook-finalizer')) return;
  const health: Health = { status: 'Progressing', message: 'Pending deletion' };
  return { results: { health }, milliseconds: 0 };
}
