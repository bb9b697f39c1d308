import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { hasCode } from '@/components/data/http';
import { useLiveObject } from '@/components/drawer/use-live-object';
import { Notice } from '@/components/ui/notice';
import type { PodTarget } from '@/lib/api/features/terminals';

type Deletion = 'terminating' | 'deleted';

/** Follows the pod of a tab, since an exit code or an old listing does not say that it has gone. */
export function useDeletion(pod: PodTarget | null): Deletion | undefined {
  const { object, error } = useLiveObject(pod);
  if (hasCode(error, 'not-found')) return 'deleted';
  return object?.metadata.deletionTimestamp ? 'terminating' : undefined;
}

export function DeletionNotice({
  deletion,
  action,
}: {
  deletion: Deletion;
  action?: ReactNode;
}): ReactNode {
  return (
    <Notice icon={Trash2} tone="warn" action={action}>
      {deletion === 'deleted' ? 'The pod was deleted.' : 'The pod is being deleted.'}
    </Notice>
  );
}
