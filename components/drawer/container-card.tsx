import type { ReactNode } from 'react';
import { HealthBadge } from '@/components/fleet/health';
import { Age } from '@/components/ui/age';
import { Tag } from '@/components/ui/tag';
import { Fact, Facts } from './facts';
import type { Container } from './object-parts';

export function ContainerCard({ container }: { container: Container }): ReactNode {
  const { name, role, image, state, restarts, lastExit, facts } = container;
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
