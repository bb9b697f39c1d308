import { urlOf } from '@/components/data/http';
import type { Scope } from '@/components/fleet/use-scope';
import type { ChangesRequest } from '@/lib/api/features/changes';

type Narrowing = Partial<Pick<ChangesRequest, 'kind' | 'name' | 'workload' | 'since' | 'until'>>;

export function changesHref(scope: Scope, narrowing: Narrowing): string {
  return urlOf('/changes', { ...scope, ...narrowing });
}

export function rangeOf(from: number, to: number): { since: string; until: string } {
  const text = (time: number) => new Date(time).toISOString().replace('.000Z', 'Z');
  return { since: text(from), until: text(to) };
}
