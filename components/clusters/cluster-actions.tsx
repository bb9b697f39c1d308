import { KeyRound, Pause, Play, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { AdminOnly } from '@/components/fleet/admin-only';
import { isPluginFailure, isFaulty } from '@/components/fleet/cluster-state';
import { useClusterAction } from '@/components/fleet/use-cluster-action';
import { Button } from '@/components/ui/button';
import type { ClusterInfo } from '@/lib/api/features/fleet';
import type { ClusterActionRequest } from '@/lib/api/requests';

type Action = ClusterActionRequest['action'];

const LOOKS = {
  'sign-in': { title: 'Sign in', icon: KeyRound, variant: 'primary' },
  retry: { title: 'Retry', icon: RotateCw, variant: 'outline' },
  resume: { title: 'Resume', icon: Play, variant: 'outline' },
  pause: { title: 'Pause', icon: Pause, variant: 'ghost' },
} as const;

function actionsFor({ state, reason, needsSignIn, warnings }: ClusterInfo): Action[] {
  if (state === 'paused') return ['resume'];
  // A failed plugin is retried automatically, but it may need the user to answer a prompt.
  if (needsSignIn || (isFaulty(state) && isPluginFailure(reason))) return ['sign-in', 'pause'];
  // A live cluster has a warning for each kind that fails or was evicted.
  return isFaulty(state) || warnings.length > 0 ? ['retry', 'pause'] : ['pause'];
}

export function ClusterActions({ cluster }: { cluster: ClusterInfo }): ReactNode {
  const { mutate, isPending, error } = useClusterAction();
  return (
    <AdminOnly>
      <div className="-my-1 flex justify-end gap-1">
        {actionsFor(cluster).map((action) => {
          const { title, icon: Icon, variant } = LOOKS[action];
          return (
            <Button
              // Pause and Resume are one button, which keeps the focus.
              key={action === 'resume' ? 'pause' : action}
              variant={variant}
              aria-label={`${title} ${cluster.name}`}
              aria-busy={isPending}
              onClick={() => isPending || mutate({ cluster: cluster.name, action })}
            >
              <Icon />
              {title}
            </Button>
          );
        })}
      </div>
      {error && (
        <p role="alert" className="mt-2 text-right text-xs wrap-anywhere">
          {error.message}
        </p>
      )}
    </AdminOnly>
  );
}
