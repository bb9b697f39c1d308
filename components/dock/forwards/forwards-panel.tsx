import { useMutation } from '@tanstack/react-query';
import clsx from 'clsx';
import { Cable, Info, TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { deleteAt, urlOf } from '@/components/data/http';
import { useConnectionStatus, useTopic } from '@/components/data/use-stream';
import { CommandList } from '@/components/dock/kubectl-commands';
import { ObjectLink } from '@/components/dock/object-link';
import type { ForwardsTab, TabProps } from '@/components/dock/tabs';
import { useDock } from '@/components/dock/use-dock';
import { useLiveObject } from '@/components/drawer/use-live-object';
import { ClusterName } from '@/components/fleet/cluster-name';
import { IconButton } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { DownloadLink } from '@/components/ui/download-link';
import { countOf } from '@/components/ui/format';
import { ignoreRepeatedClick } from '@/components/ui/modal';
import { Notice } from '@/components/ui/notice';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { ForwardInfo } from '@/lib/api/features/forwards';
import type { PodTarget } from '@/lib/api/features/terminals';
import { forwardCommands, gatewayContextOf } from '@/lib/kube/kubectl-commands';
import type { KubeObject } from '@/lib/kube/object';
import { ForwardForm } from './forward-form';

const STATES: Record<ForwardInfo['state'], [title: string, colour: string]> = {
  ready: ['Ready', 'text-good'],
  waiting: ['Waiting', 'text-warn'],
  failing: ['Failing', 'text-bad'],
  ended: ['Ended', 'text-bad'],
};

export default function ForwardsPanel({
  tab: { target },
  visits,
}: TabProps<ForwardsTab>): ReactNode {
  const { open } = useDock();
  const { value } = useTopic('forwards', {});
  const { phase } = useConnectionStatus();
  const { object, error } = useLiveObject(target ?? null);
  const closing = useMutation({
    mutationFn: (id: string) => deleteAt(urlOf('/api/forwards', { id })),
  });
  if (!value) return <Loading title="Loading the port-forwards" />;
  if (!value.isAvailable && target) return <ThroughGateway target={target} object={object} />;
  return (
    <>
      {target && (object || error) && (
        <ForwardForm
          key={visits}
          target={target}
          object={object}
          onDone={() => open({ type: 'forwards' })}
        />
      )}
      {closing.error && (
        <Notice icon={TriangleAlert} tone="warn" role="alert">
          {closing.error.message}
        </Notice>
      )}
      {value.items.length === 0 && !target && (
        <StateMessage icon={Cable} title="No port is forwarded">
          Press F on a pod, a workload or a Service.
        </StateMessage>
      )}
      <ul
        aria-label="Port-forwards"
        onClickCapture={ignoreRepeatedClick}
        className={clsx(
          'min-h-0 divide-y divide-line-soft overflow-y-auto',
          phase !== 'open' && 'not-current',
        )}
      >
        {value.items.map((forward) => (
          <ForwardLine
            key={forward.id}
            forward={forward}
            isKnown={phase === 'open'}
            onClose={() => closing.mutate(forward.id)}
          />
        ))}
      </ul>
    </>
  );
}

interface LineProps {
  forward: ForwardInfo;
  /** False while the page has no news of it. */
  isKnown: boolean;
  onClose: () => void;
}

function ForwardLine({ forward, isKnown, onClose }: LineProps): ReactNode {
  const { target, port, localPort, state, message, pod, connections } = forward;
  const [title, colour] = isKnown ? STATES[state] : ['Unknown', ''];
  // Browsers send a host's cookies to all of its ports, so the pod's page gets the other name.
  const address = `${location.hostname === 'localhost' ? '127.0.0.1' : 'localhost'}:${localPort}`;
  const detail = [
    target.kind !== 'pods' && pod && `To ${pod}`,
    connections > 0 && countOf(connections, 'connection'),
  ];
  return (
    <li className="flex min-h-10 flex-wrap items-center gap-x-3 pr-2 pl-4">
      <span className={clsx('w-16 shrink-0 font-medium', colour)}>{title}</span>
      <span className="flex w-44 shrink-0 items-center">
        <a
          href={`http://${address}`}
          target="_blank"
          rel="noreferrer"
          className="link font-mono text-xs"
        >
          {address}
        </a>
        <CopyButton text={address} label={`Copy ${address}`} />
      </span>
      <ClusterName name={target.cluster} className="max-w-48" />
      <span className="flex min-w-0">
        <ObjectLink target={target} />:{port}
      </span>
      <span className="min-w-32 flex-1 wrap-anywhere text-muted">
        {message || detail.filter(Boolean).join(', ')}
      </span>
      <IconButton
        icon={X}
        label={`${state === 'ended' ? 'Dismiss' : 'Stop'} ${address}`}
        onClick={onClose}
      />
    </li>
  );
}

function ThroughGateway({
  target,
  object,
}: {
  target: PodTarget;
  object: KubeObject | undefined;
}): ReactNode {
  const context = { name: gatewayContextOf(target.cluster), files: ['fleetglass.kubeconfig'] };
  const action = (
    <DownloadLink href="/api/kubeconfig" variant="outline">
      Download the kubeconfig
    </DownloadLink>
  );
  return (
    <>
      <Notice icon={Info} action={action}>
        A port on this server would be open to others, so kubectl port-forward opens it on your own
        machine, through Fleetglass.
      </Notice>
      {object && <CommandList commands={forwardCommands({ ...target, context }, object)} />}
    </>
  );
}
