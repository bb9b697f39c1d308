import {
  CircleHelp,
  CircleMinus,
  CirclePause,
  CloudOff,
  DatabaseZap,
  Inbox,
  Lock,
  OctagonAlert,
  SearchX,
} from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { urlOf } from '@/components/data/http';
import { useFleet, useReconnect } from '@/components/data/use-stream';
import { comesFrom, decidingKey, subjectOf } from '@/components/fleet/key-coverage';
import { clustersHref, kindPath } from '@/components/fleet/links';
import { MyAccessLink } from '@/components/fleet/permissions-notice';
import { RetryButton } from '@/components/fleet/retry-button';
import { inAnsweringShards, shardCaveat } from '@/components/fleet/shard-notice';
import { useScope } from '@/components/fleet/use-scope';
import { keysIn, termsOf } from '@/components/query/terms';
import { AddKindLink } from '@/components/registries/add-kind-link';
import { Button, buttonClass } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import { Loading, StateMessage } from '@/components/ui/state-message';
import {
  type ClusterState,
  type Coverage,
  hasSkips,
  isCurrent,
  isUnchecked,
} from '@/lib/api/coverage';
import type { ErrorDetail } from '@/lib/api/errors';
import { isPath } from '@/lib/formats/keys';

function ClustersLink() {
  const [scope] = useScope();
  return (
    <Link href={clustersHref(scope)} prefetch={false} className={buttonClass()}>
      Open Clusters
    </Link>
  );
}

function WidenScope() {
  const [{ cluster, namespace }, setScope] = useScope();
  if (cluster.length + namespace.length === 0) return null;
  return (
    <Button onClick={() => setScope({ cluster: [], namespace: [] })}>Show the whole fleet</Button>
  );
}

interface NoRowsProps {
  title: string;
  coverage: Coverage;
  q: string;
  onClearQuery: () => void;
}

function NoCluster({ onClearQuery }: Pick<NoRowsProps, 'onClearQuery'>): ReactNode {
  const [{ cluster }] = useScope();
  const isScoped = cluster.length > 0;
  const scope = cluster.length > 3 ? countOf(cluster.length, 'cluster') : cluster.join(', ');
  const actions = (
    <>
      <Button onClick={onClearQuery}>Clear the query</Button>
      {isScoped && <WidenScope />}
    </>
  );
  return (
    <StateMessage
      icon={SearchX}
      title={`No cluster ${isScoped ? 'in this scope ' : ''}matches the query`}
      actions={actions}
    >
      {isScoped
        ? `The scope in the top bar is ${scope}. Widen it, or check the query’s cluster: and cluster-label: terms.`
        : 'Check its cluster: and cluster-label: terms.'}
    </StateMessage>
  );
}

/** What may be wrong with a field path in a query that matches nothing. */
function pathAdvice(q: string, { keys }: Coverage): string | undefined {
  const bare = termsOf(q)
    .filter(({ type }) => type === 'name')
    .map(({ valueStart, end }) => q.slice(valueStart, end))
    .find(isPath);
  if (bare) return `${bare} was sought as text. For a field, write ${bare}:VALUE or has:${bare}.`;
  return keys?.find(({ reason }) => reason === 'FieldNotFound')?.message;
}

/** Explains an empty table. It says "there are none" only if some cluster has answered. */
export function NoRows({ title, coverage, q, onClearQuery }: NoRowsProps): ReactNode {
  const inState = (...states: ClusterState[]) =>
    coverage.clusters.find(({ state }) => states.includes(state));
  const answered = coverage.clusters.some(({ state }) => isCurrent(state));
  const clustersLink = <ClustersLink />;

  if (coverage.clusters.length === 0 && q) return <NoCluster onClearQuery={onClearQuery} />;
  const awaited = decidingKey(coverage);
  if (awaited) {
    return (
      <Loading title={`Reading ${subjectOf(awaited)}`}>Matches appear as they are found.</Loading>
    );
  }
  if (inState('syncing') && !(answered && q)) {
    return <Loading title={`Loading ${title}`}>Rows appear as each cluster answers.</Loading>;
  }
  const unread = coverage.clusters.find(hasSkips);
  if (unread && !q) {
    return (
      <StateMessage icon={OctagonAlert} title={`These ${title} cannot be read`}>
        {unread.name}: {unread.message}
      </StateMessage>
    );
  }
  if (answered) {
    const actions = (
      <>
        {q && <Button onClick={onClearQuery}>Clear the query</Button>}
        <WidenScope />
      </>
    );
    const caveat = shardCaveat(coverage);
    if (caveat) {
      const none = `No ${title}${q && ' match'}${inAnsweringShards(coverage)}`;
      return (
        <StateMessage icon={CircleHelp} title={none} actions={actions}>
          {caveat}
        </StateMessage>
      );
    }
    const unknown = coverage.keys?.find(
      ({ key, reason }) => reason !== 'FieldNotFound' && keysIn(q).some((id) => comesFrom(key, id)),
    );
    if (unknown) {
      const isEverywhere = coverage.clusters.every(
        ({ name, state }) => !isCurrent(state) || unknown.clusters.includes(name),
      );
      const heading = isEverywhere
        ? `It is not known which ${title} match`
        : 'No match where the values are known';
      return (
        <StateMessage icon={CircleHelp} title={heading} actions={actions}>
          The query needs {subjectOf(unknown)}. In {countOf(unknown.clusters.length, 'cluster')},{' '}
          {unknown.message}.
        </StateMessage>
      );
    }
    return (
      <StateMessage
        icon={q ? SearchX : Inbox}
        title={q ? `No ${title} match` : `No ${title} here`}
        actions={actions}
      >
        {pathAdvice(q, coverage)} {q ? 'New matches will' : 'New ones will'} appear automatically.
      </StateMessage>
    );
  }

  const unchecked = coverage.clusters.find(isUnchecked);
  const forbidden = inState('forbidden');
  if (unchecked && !forbidden) {
    return (
      <StateMessage
        icon={CircleHelp}
        title="Your permissions cannot be checked"
        actions={clustersLink}
      >
        In {unchecked.name}, {unchecked.message}. Nothing is shown until they can.
      </StateMessage>
    );
  }
  if (forbidden) {
    return (
      <StateMessage
        icon={Lock}
        title={`You may not list ${title}`}
        actions={forbidden.cutByRights && <MyAccessLink />}
      >
        <p>
          {forbidden.cutByRights && `In ${forbidden.name}: `}
          {forbidden.message}
        </p>
        <p className="mt-2">
          Ask the cluster’s administrator for the permissions to list and watch.
        </p>
      </StateMessage>
    );
  }
  const evicted = coverage.clusters.find((one) => one.state === 'uncached' && !one.unselected);
  if (!evicted && inState('uncached')) {
    const add = <AddKindLink clusters={coverage.clusters} />;
    return (
      <StateMessage icon={DatabaseZap} title={`These ${title} are not cached`} actions={add}>
        No registry selects them here, and only what registries select is cached.
      </StateMessage>
    );
  }
  if (evicted) {
    const actions = (
      <>
        <RetryButton cluster={evicted.name} />
        <Link
          href={urlOf('/cache', { filter: 'uncached' })}
          prefetch={false}
          className={buttonClass()}
        >
          Open Cache
        </Link>
      </>
    );
    return (
      <StateMessage icon={DatabaseZap} title={`These ${title} are not cached`} actions={actions}>
        {evicted.name}: {evicted.message}
      </StateMessage>
    );
  }
  const failing = inState('unreachable', 'stale');
  if (failing) {
    return (
      <StateMessage icon={CloudOff} title="No cluster is answering" actions={clustersLink}>
        {failing.name}: {failing.message}
      </StateMessage>
    );
  }
  if (inState('paused')) {
    return (
      <StateMessage icon={CirclePause} title="These clusters are paused" actions={clustersLink}>
        Resume one to see its {title}.
      </StateMessage>
    );
  }
  return (
    <StateMessage icon={CircleMinus} title={`No ${title} in this scope`} actions={<WidenScope />}>
      None of the chosen clusters serves this kind.
    </StateMessage>
  );
}

export function FailedView({ kind, failure }: { kind: string; failure: ErrorDetail }): ReactNode {
  const reconnect = useReconnect();
  const clusters = useFleet()?.items ?? [];
  const { code, message } = failure;

  if (code === 'unknown-kind' || code === 'unavailable') {
    if (clusters.some(({ state }) => state === 'syncing')) {
      return <Loading title="Connecting to the clusters" />;
    }
    if (!clusters.some(({ state }) => isCurrent(state))) {
      return (
        <StateMessage icon={CloudOff} title="No cluster is answering" actions={<ClustersLink />}>
          The Clusters page gives the cause for each.
        </StateMessage>
      );
    }
  }
  if (code === 'unknown-kind') {
    return (
      <StateMessage icon={CircleHelp} title="Unknown kind">
        <p>{message}</p>
        <p className="mt-2">
          Press Ctrl-K to find a kind. If it is installed later, it loads here.
        </p>
      </StateMessage>
    );
  }
  const actions = (
    <>
      <Button onClick={reconnect}>Try again</Button>
      <Link href={kindPath(kind)} prefetch={false} className={buttonClass()}>
        Reset the view
      </Link>
    </>
  );
  return (
    <StateMessage
      icon={code === 'forbidden' ? Lock : OctagonAlert}
      title="This view cannot be shown"
      actions={actions}
    >
      {message}
    </StateMessage>
  );
}
