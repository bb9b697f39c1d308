'use client';

import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTopic } from '@/components/data/use-stream';
import { NoData } from '@/components/fleet/no-data';
import { draftKey } from '@/components/interpreters/draft';
import { HomeNotices } from '@/components/interpreters/home-notices';
import { Button } from '@/components/ui/button';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { InterpreterList } from '@/lib/api/features/interpreters';
import { useSavedRule } from './use-saved-rule';
import { useOrigin } from './use-workbench-url';
import { Workbench } from './workbench';

export function WorkbenchScreen(): ReactNode {
  const { value: list, failure } = useTopic('interpreters', {});
  const [origin] = useOrigin();
  if (!list) return <NoData noun="rules" cause={failure?.message} />;
  return (
    <OpenRule key={draftKey(origin)} name={typeof origin === 'string' ? origin : ''} list={list} />
  );
}

function OpenRule({ name, list }: { name: string; list: InterpreterList }) {
  const listed = list.items.find((item) => item.name === name);
  const { data: saved, error, refetch } = useSavedRule(name, listed?.resourceVersion ?? '');
  if (name && !list.home.synced) {
    return (
      <>
        <HomeNotices home={list.home} />
        <Loading title="Waiting for the rules" />
      </>
    );
  }
  if (saved !== undefined) return <Workbench list={list} saved={saved} />;
  if (!error) return <Loading title="Loading the rule" />;
  const retry = <Button onClick={() => void refetch()}>Try again</Button>;
  return (
    <StateMessage icon={CircleAlert} title="The rule cannot be read" actions={retry}>
      {error.message}
    </StateMessage>
  );
}
