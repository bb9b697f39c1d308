import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import clsx from 'clsx';
import { Check, FileCode, RotateCw, Table2 } from 'lucide-react';
import Link from 'next/link';
import { memo, useEffect, type ReactNode } from 'react';
import { postJson } from '@/components/data/http';
import { AdminOnly } from '@/components/fleet/admin-only';
import { ClusterName } from '@/components/fleet/cluster-name';
import { StateBadge } from '@/components/fleet/cluster-state';
import { definitionHref, kindHref, objectHref } from '@/components/fleet/links';
import type { Scope } from '@/components/fleet/use-scope';
import { useDrawnAfter } from '@/components/hooks/use-drawn-after';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import type { InstanceName } from '@/lib/api/features/controllers';
import { StatusBadge } from './instance-status';
import type { Instance } from './instances';
import { FigureCells, IconLink, NoteLine } from './line-parts';

interface Props {
  instance: Instance;
  scope: Scope;
  /** How many animation frames a new row waits before it renders. */
  delay: number;
}

/** Every snapshot has new instances, so they are compared by their content. */
const isSame = (one: Props, other: Props) => JSON.stringify(one) === JSON.stringify(other);

export const InstanceLine = memo(function InstanceLine({ instance, scope, delay }: Props) {
  const { cluster, crd, state, status, notLiveState, message, since, lastError } = instance;
  const restart = useRestart();
  if (!useDrawnAfter(delay)) return null;
  const hatching = notLiveState && 'hatched';
  return (
    <>
      <tr className={clsx('h-8 border-t border-line-soft text-muted *:px-2', hatching)}>
        <th scope="row" className="pl-9.5! font-normal">
          <ClusterName name={cluster} className={notLiveState ? undefined : 'text-ink'} />
        </th>
        <td>
          <div className="flex items-center gap-2">
            {notLiveState ? <StateBadge state={notLiveState} /> : <StatusBadge status={status} />}
            <span className="truncate text-xs text-faint">
              {notLiveState ? (
                `was ${state}`
              ) : (
                <>
                  for <Age time={since} />
                </>
              )}
            </span>
          </div>
        </td>
        <FigureCells {...instance} lastErrorAt={lastError?.at} />
        <td>
          <div className="flex justify-end">
            <RestartButton
              cluster={cluster}
              busy={restart.isPending}
              done={restart.isSuccess}
              onRestart={() => restart.mutate(instance)}
            />

            <IconLink
              icon={FileCode}
              label={`CRD in ${cluster}`}
              href={definitionHref(crd, cluster, scope)}
            />
            <IconLink
              icon={Table2}
              label={`Objects in ${cluster}`}
              href={kindHref(crd, { cluster: [cluster] })}
            />
          </div>
        </td>
      </tr>
      {(message || lastError || restart.error) && (
        <NoteLine className={clsx('space-y-0.5 pl-13 wrap-anywhere', hatching)}>
          {restart.error && (
            <p role="alert" className="text-bad">
              The restart failed. {restart.error.message}
            </p>
          )}
          {message && <p className={notLiveState ? undefined : 'text-ink'}>{message}</p>}
          <LastError instance={instance} scope={scope} />
        </NoteLine>
      )}
    </>
  );
}, isSame);

function LastError({ instance, scope }: Omit<Props, 'delay'>) {
  const { cluster, crd, errors, failingKeys, lastError } = instance;
  if (!lastError) return null;
  const { namespace, name, message } = lastError;
  const href = objectHref(crd, { cluster, namespace, name }, scope);
  return (
    <p>
      {errors > 1 ? `Last of ${countOf(errors, 'error')}` : 'Last error'}
      {name && (
        <>
          , at{' '}
          <Link href={href} prefetch={false} className="link underline">
            {namespace ? `${namespace}/${name}` : name}
          </Link>
        </>
      )}
      {name && failingKeys === 0 && ' (no longer failing)'}
      {/* The instance's message may quote this error already, whatever its wording. */}
      {!instance.message.includes(message) && `: ${message}`}
    </p>
  );
}

interface RestartButtonProps {
  cluster: string;
  busy: boolean;
  done: boolean;
  onRestart: () => void;
}

function RestartButton({ cluster, busy, done, onRestart }: RestartButtonProps): ReactNode {
  const label = `Restart in ${cluster}`;
  return (
    <AdminOnly>
      <Button
        variant="ghost"
        aria-label={label}
        title={label}
        aria-busy={busy}
        onClick={() => busy || onRestart()}
        className="max-xl:px-1.75"
      >
        {done ? <Check className="text-accent" /> : <RotateCw />}
        <span className="max-xl:hidden">Restart</span>
      </Button>
    </AdminOnly>
  );
}

const SUCCESS_SHOWN_MS = 2000;

/** A restart can be too quick to show in the list, so the button shows its success for a moment. */
function useRestart(): UseMutationResult<void, Error, InstanceName> {
  const restart = useMutation({
    mutationFn: async ({ controller, cluster, crd }: InstanceName) => {
      await (await postJson('/api/controllers/restart', { controller, cluster, crd })).text();
    },
  });
  const { isSuccess, reset } = restart;
  useEffect(() => {
    if (!isSuccess) return;
    const timer = setTimeout(reset, SUCCESS_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [isSuccess, reset]);
  return restart;
}
