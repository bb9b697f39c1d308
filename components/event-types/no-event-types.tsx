import { RadioTower } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { urlOf } from '@/components/data/http';
import { useScope } from '@/components/fleet/use-scope';
import { buttonClass } from '@/components/ui/button';
import { StateMessage } from '@/components/ui/state-message';

const CODE = 'text-xs whitespace-nowrap text-ink';

export function NoEventTypes({ complete }: { complete: boolean }): ReactNode {
  const [scope] = useScope();
  const action = (
    <Link href={urlOf('/controllers', { ...scope })} prefetch={false} className={buttonClass()}>
      See the controllers
    </Link>
  );
  const title = complete ? 'No event types' : 'No event types are known so far';
  return (
    <StateMessage icon={RadioTower} title={title} actions={action}>
      They come from the objects of any CRD labelled{' '}
      <code className={CODE}>duck.knative.dev/source=true</code>. An object that has a{' '}
      <code className={CODE}>spec.sink.ref</code> emits the types in its{' '}
      <code className={CODE}>status.ceAttributes</code>.
    </StateMessage>
  );
}
