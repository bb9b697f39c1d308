import type { ReactNode } from 'react';
import { HealthBadge } from '@/components/fleet/health';
import { useLogView } from '@/components/logs/use-log-view';
import { Age } from '@/components/ui/age';
import { Tag } from '@/components/ui/tag';
import { Fact, Facts } from './facts';
import type { Container } from './object-parts';
import { useDrawerTab } from './use-open-object';

interface Props {
  container: Container;
  /** True for a container of a pod, and false for one in a template. */
  hasLog: boolean;
}

export function ContainerCard({ container, hasLog }: Props): ReactNode {
  const { name, role, image, state, restarts, lastExit, facts } = container;
  const [, setTab] = useDrawerTab();
  const [, changeLogView] = useLogView();
  const showPreviousLog = () => {
    changeLogView({ container: name, previous: true });
    setTab('logs');
  };
  return (
    <li className="overflow-hidden rounded-lg border">
      <div className="flex h-8 items-center gap-2 border-b bg-panel px-3">
        <span className="truncate font-medium">{name}</span>
        {role && <Tag>{role}</Tag>}
        <span className="flex-1" />
        {state && <HealthBadge status={state.health} label={state.label} />}
      </div>
      <div className="px-3 py-2">
        <Facts>
          {state?.message && <Fact title="Message">{state.message}</Fact>}
          <Fact title="Image">
            <code className="text-xs">{image}</code>
          </Fact>
          {restarts > 0 && <Fact title="Restarts">{restarts}</Fact>}
          {lastExit && (
            <Fact title="Last exit">
              {lastExit.label} {lastExit.at && <Age time={lastExit.at} ago />}
              {hasLog && (
                <button type="button" onClick={showPreviousLog} className="link ml-2">
                  Previous log
                </button>
              )}
            </Fact>
          )}
          {facts.map(([title, text]) => (
            <Fact key={title} title={title}>
              {text}
            </Fact>
          ))}
        </Facts>
      </div>
    </li>
  );
}
