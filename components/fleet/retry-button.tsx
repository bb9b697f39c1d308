import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { AdminOnly } from './admin-only';
import { useClusterAction } from './use-cluster-action';

/** Retries whatever fails in the cluster, and restores its evicted caches. */
export function RetryButton({ cluster }: { cluster: string }): ReactNode {
  const { mutate, isPending, error } = useClusterAction();
  return (
    <AdminOnly>
      {error && (
        <span role="alert" className="text-xs wrap-anywhere">
          {error.message}
        </span>
      )}
      <Button
        aria-label={`Retry ${cluster}`}
        aria-busy={isPending}
        onClick={() => isPending || mutate({ cluster, action: 'retry' })}
      >
        <RotateCw />
        Retry
      </Button>
    </AdminOnly>
  );
}
