'use client';

import { useQuery } from '@tanstack/react-query';
import { Lock, OctagonAlert } from 'lucide-react';
import Link from 'next/link';
import { lazy, type ReactNode, Suspense } from 'react';
import type { FleetObject } from '@/components/compare/links';
import { useFleetObject } from '@/components/compare/use-fleet-object';
import { getJson, urlOf } from '@/components/data/http';
import { useFleetValue } from '@/components/data/use-stream';
import { buttonClass } from '@/components/ui/button';
import { ScreenBar } from '@/components/ui/screen-bar';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { CopiedManifest } from '@/lib/api/features/actions';
import type { Comparison } from '@/lib/api/features/compare';
import type { Source } from './composer';
import { useApplyView } from './use-apply-view';

const Composer = lazy(() => import('./composer'));

async function readSource(
  object: FleetObject,
  from: string,
  ignore: string[],
  signal: AbortSignal,
): Promise<Source> {
  let cluster: string | undefined = from;
  if (!from) {
    const { variants } = await getJson<Comparison>(urlOf('/api/compare', { ...object }), signal);
    cluster = variants[0]?.clusters[0];
  }
  if (!cluster) throw new Error('No cluster that can be read has it.');
  const copy = await getJson<CopiedManifest>(
    urlOf('/api/actions/copy', { ...object, cluster, ignore }),
    signal,
  );
  return { object, cluster, manifest: copy.manifest };
}

function Placeholder({ children }: { children: ReactNode }): ReactNode {
  return (
    <>
      <ScreenBar title="Apply" />
      {children}
    </>
  );
}

/** Starts from nothing, or from a copy of the object that the URL names. */
export function ApplyScreen(): ReactNode {
  const isReadOnly = useFleetValue(({ readOnly }) => readOnly);
  const object = useFleetObject();
  const [{ from, ignore }] = useApplyView();
  const { data: source, error } = useQuery({
    queryKey: ['copy', object, from, ignore],
    queryFn: ({ signal }) => readSource(object!, from, ignore, signal),
    enabled: object !== null && isReadOnly === false,
    staleTime: 'static',
    gcTime: 0,
  });
  const loading = (
    <Placeholder>
      <Loading title="Loading the editor" />
    </Placeholder>
  );

  if (isReadOnly) {
    return (
      <Placeholder>
        <StateMessage icon={Lock} title="Nothing can be applied">
          Fleetglass runs with --read-only.
        </StateMessage>
      </Placeholder>
    );
  }
  if (object && error) {
    return (
      <Placeholder>
        <StateMessage icon={OctagonAlert} title={`${object.name} cannot be copied`}>
          {error.message}{' '}
          <Link href="/apply" prefetch={false} className={buttonClass('ghost')}>
            Start without it
          </Link>
        </StateMessage>
      </Placeholder>
    );
  }
  if (isReadOnly === undefined || (object && !source)) return loading;
  const draftKey = JSON.stringify(['apply', source?.cluster, source?.object, ignore]);
  return (
    <Suspense fallback={loading}>
      <Composer key={draftKey} draftKey={draftKey} source={source} />
    </Suspense>
  );
}
