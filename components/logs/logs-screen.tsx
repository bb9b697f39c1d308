'use client';

import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { FleetObjectPicker } from '@/components/compare/fleet-object-picker';
import { useFleetObject } from '@/components/compare/use-fleet-object';
import { useScope } from '@/components/fleet/use-scope';
import { ScreenBar } from '@/components/ui/screen-bar';
import { StateMessage } from '@/components/ui/state-message';
import { PODS_AND_WORKLOADS } from '@/lib/kube/workloads';
import { logsHref } from './links';
import { LogPanel } from './log-panel';

/**
 * Searching a kind starts its informers, which is not worth it for one as rare as
 * ReplicationController.
 */
const OFFERED = PODS_AND_WORKLOADS.filter((kind) => kind !== 'replicationcontrollers');

export function LogsScreen(): ReactNode {
  const [scope] = useScope();
  const named = useFleetObject();
  const onlyNamespace = scope.namespace.length === 1 ? scope.namespace[0]! : '';
  const object = named && { ...named, namespace: named.namespace || onlyNamespace };
  return (
    <>
      <ScreenBar title="Logs">
        <FleetObjectPicker
          object={object}
          prompt="Choose a workload or a pod"
          kinds={OFFERED}
          hrefOf={(chosen) => logsHref(scope, chosen)}
        />
      </ScreenBar>
      {object ? (
        <LogPanel object={object} clusters={scope.cluster} isPage />
      ) : (
        <StateMessage icon={ScrollText} title="Read a workload's logs in every cluster at once">
          Choose one above. The lines of its pods are merged by time, and new pods join.
        </StateMessage>
      )}
    </>
  );
}
