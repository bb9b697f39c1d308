import { CircleAlert, EyeOff, FileQuestion, History, Lock, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { hasCode } from '@/components/data/http';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { isCurrent } from '@/lib/api/coverage';
import { isSecret } from './object-parts';
import type { LiveObject } from './use-live-object';

/** Explains why the object shown may differ from the one in its cluster. */
export function ObjectNotices({ live }: { live: LiveObject }): ReactNode {
  const { object, error, cluster, retry } = live;
  let notice: ReactNode;
  if (cluster?.cutByRights && !isCurrent(cluster.state)) {
    notice = object && (
      <Notice icon={Lock}>You may not list its kind here, so it is read every few seconds.</Notice>
    );
  } else if (cluster && !isCurrent(cluster.state)) {
    notice = (
      <Notice icon={History} tone={cluster.state === 'stale' ? 'warn' : 'plain'}>
        <strong className="font-semibold">Not live.</strong> Its cluster has been {cluster.state}{' '}
        for <Age time={cluster.since} />. <span className="text-muted">{cluster.message}</span>
      </Notice>
    );
  } else if (hasCode(error, 'not-found')) {
    notice = (
      <Notice icon={Trash2} tone="accent">
        <strong className="font-semibold">This object was deleted.</strong> This is its last state.
      </Notice>
    );
  } else if (error) {
    notice = (
      <Notice icon={CircleAlert} tone="warn" action={<Button onClick={retry}>Try again</Button>}>
        <strong className="font-semibold">This may be out of date.</strong> {error.message}
      </Notice>
    );
  }
  return (
    <>
      {notice}
      {object && isSecret(object) && (
        <Notice icon={EyeOff}>A Secret’s values are hidden. Each shows as an empty string.</Notice>
      )}
    </>
  );
}

/** Fills the drawer until the object has been read once. */
export function MissingObject({ live: { error, retry } }: { live: LiveObject }): ReactNode {
  if (!error) return <Loading title="Loading the object" />;
  if (hasCode(error, 'not-found')) {
    return (
      <StateMessage icon={FileQuestion} title="Not found">
        It may have been deleted. If an object of this name is created, it appears here.
      </StateMessage>
    );
  }
  const forbidden = hasCode(error, 'forbidden');
  return (
    <StateMessage
      icon={forbidden ? Lock : CircleAlert}
      title={forbidden ? 'You may not read this object' : 'The object cannot be read'}
      actions={<Button onClick={retry}>Try again</Button>}
    >
      {error.message}
    </StateMessage>
  );
}
