import { readStrings, useStored } from '@/components/data/use-stored';

const PINNED_AT_FIRST = [
  'pods',
  'deployments.apps',
  'statefulsets.apps',
  'daemonsets.apps',
  'jobs.batch',
  'cronjobs.batch',
  'services',
  'ingresses.networking.k8s.io',
  'nodes',
  'events',
];

const readPins = (stored: unknown) => readStrings(stored) ?? PINNED_AT_FIRST;

export function usePinnedKinds(): [ids: string[], toggle: (id: string) => void] {
  const [ids, store] = useStored('pinned-kinds', readPins);
  return [ids, (id) => store(ids.includes(id) ? ids.filter((one) => one !== id) : [...ids, id])];
}
