import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { gcTimeOf } from '@/components/data/cache-time';
import { getJson } from '@/components/data/http';
import { useFleetValue } from '@/components/data/use-stream';
import type { KindInfo, KindList } from '@/lib/api/features/fleet';

/** The plural in the kind's own capitals: `StatefulSets`, `NetworkPolicies`. */
export function kindTitle({ kind, resource }: KindInfo): string {
  let shared = 0;
  while (shared < kind.length && kind[shared]?.toLowerCase() === resource[shared]) shared++;
  return shared >= kind.length - 1 ? kind.slice(0, shared) + resource.slice(shared) : kind;
}

/** Every name that kubectl takes for the kind, in lower case. */
export function kindNames({ id, resource, singular, kind, shortNames, group }: KindInfo): string[] {
  const plain = [resource, singular, kind, ...shortNames].filter(Boolean);
  const qualified = group ? plain.map((name) => `${name}.${group}`) : [];
  return [id, ...plain, ...qualified].map((name) => name.toLowerCase());
}

export function findKind(kinds: KindInfo[], name: string): KindInfo | undefined {
  const wanted = name.toLowerCase();
  return (
    kinds.find(({ id }) => id === wanted) ?? kinds.find((kind) => kindNames(kind).includes(wanted))
  );
}

/** The kind that an owner reference names. */
export function findKindOf(
  kinds: KindInfo[],
  apiVersion: string,
  kindName: string,
): KindInfo | undefined {
  const group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
  return kinds.find((kind) => kind.group === group && kind.kind === kindName);
}

const NONE: KindInfo[] = [];

/** Every kind that any cluster serves, fetched again when discovery changes. */
export function useKinds(): KindInfo[] {
  const revision = useFleetValue(({ kindsRevision }) => kindsRevision);
  const { data } = useQuery({
    queryKey: ['kinds', revision],
    queryFn: ({ signal }) => getJson<KindList>('/api/kinds', signal),
    enabled: revision !== undefined,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: gcTimeOf(10_000),
  });
  return data?.items ?? NONE;
}
