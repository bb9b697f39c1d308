'use client';

import { Download, OctagonAlert, Search, SearchX } from 'lucide-react';
import { parseAsInteger, parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { urlOf } from '@/components/data/http';
import { useLatest, useTopic } from '@/components/data/use-stream';
import { kindTitle, useKinds } from '@/components/fleet/kinds';
import { decidingKey, subjectOf } from '@/components/fleet/key-coverage';
import { LiveBody } from '@/components/fleet/live-body';
import { NoData } from '@/components/fleet/no-data';
import { inAnsweringShards, shardCaveat } from '@/components/fleet/shard-notice';
import { useScope } from '@/components/fleet/use-scope';
import { useQueryDraft } from '@/components/query/use-query-draft';
import { keysIn } from '@/components/query/terms';
import { Button } from '@/components/ui/button';
import { DownloadLink } from '@/components/ui/download-link';
import { countOf, formatCount } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import { Pager } from '@/components/ui/pager';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { USES } from '@/lib/api/values/keys';
import type { SearchAnswer } from '@/lib/api/features/search';
import { LabelChooser } from './label-chooser';
import { ResultTable } from './result-table';

const PAGE = 100;
const TEXT = parseAsString.withDefault('');
const PARSERS = { q: TEXT, labels: TEXT, offset: parseAsInteger.withDefault(0) };

export function SearchScreen(): ReactNode {
  const [scope, setScope] = useScope();
  const [{ q, labels, offset }, setView] = useQueryStates(PARSERS, { history: 'push' });
  const { text, setText, finish } = useQueryDraft(
    q,
    (next, history) => void setView({ q: next, offset: 0 }, { history }),
  );
  const request = { ...scope, q, labelColumns: labels };
  const subscription = useTopic('search', q ? { ...request, offset, limit: PAGE } : null);
  const latest = useLatest(subscription);
  const answer = q ? latest : undefined;
  const isScoped = scope.cluster.length + scope.namespace.length > 0;
  const mayBeElsewhere = isScoped && answer?.total === 0;
  const elsewhere = useTopic('search', mayBeElsewhere ? { q, limit: 0 } : null).value?.total;
  const labelKeys = labels.split(',').filter(Boolean);

  function content() {
    if (!q) {
      return (
        <StateMessage icon={Search} title="Search every cluster and kind">
          Type a name, label, image, IP address, host, node or uid. Terms such as{' '}
          <code className="text-xs">kind:pods</code> and <code className="text-xs">ns:shop</code>{' '}
          narrow it.
        </StateMessage>
      );
    }
    if (!answer) return subscription.failure ? null : <NoData noun="results" cause={undefined} />;
    if (answer.total > 0) return <ResultTable answer={answer} labelKeys={labelKeys} />;
    const awaited = decidingKey(answer.coverage);
    if (awaited) return <Loading title={`Reading ${subjectOf(awaited)}`} />;
    if (isScoped && elsewhere !== 0) {
      const widen = () => setScope({ cluster: [], namespace: [] });
      return (
        <StateMessage
          icon={SearchX}
          title={`Nothing matches in this scope${inAnsweringShards(answer.coverage)}`}
          actions={<Button onClick={widen}>Search the whole fleet</Button>}
        >
          The top bar narrows the search to {[...scope.cluster, ...scope.namespace].join(', ')}.{' '}
          {elsewhere &&
            `The whole fleet has ${formatCount(elsewhere)} that ${elsewhere === 1 ? 'matches' : 'match'}.`}
        </StateMessage>
      );
    }
    const kinds = ` in ${countOf(answer.searched.length, 'cached kind')}`;
    const isLimited = answer.coverage.clusters.some(({ unselectedKinds }) => unselectedKinds);
    return (
      <StateMessage
        icon={SearchX}
        title={`Nothing matches${inAnsweringShards(answer.coverage) || kinds}`}
      >
        {answer.hint} {shardCaveat(answer.coverage)}{' '}
        {keysIn(q).includes(USES) &&
          'A custom resource may still refer to it, outside a pod template. '}
        {isLimited ? (
          'Only the kinds that the registries select can be searched.'
        ) : (
          <>
            To search another kind, name it, as in <code className="text-xs">kind:configmaps</code>.
          </>
        )}
      </StateMessage>
    );
  }

  const pager = answer && (
    <Pager
      offset={offset}
      size={PAGE}
      total={answer.total}
      onChange={(next, history) => void setView({ offset: next }, { history })}
    />
  );
  return (
    <>
      <ScreenBar title="Search">
        <ScreenFilter
          autoFocus={q === ''}
          label="A name, label, image, IP address, host, node or uid"
          value={text}
          onChange={setText}
          onBlur={finish}
        />
        <LabelChooser
          checked={labelKeys}
          onChange={(keys) => void setView({ labels: keys.join(',') })}
        />
        <DownloadLink
          href={answer && !subscription.failure ? urlOf('/api/search/export', request) : undefined}
          title="Export every match as CSV"
          variant="ghost"
        >
          <Download />
          Export
        </DownloadLink>
      </ScreenBar>
      {subscription.failure && (
        <Notice icon={OctagonAlert} tone="warn" role="alert">
          {subscription.failure.message}
        </Notice>
      )}
      {answer && answer.total > 0 && (
        <KindFacets
          answer={answer}
          q={q}
          onChange={(next) => void setView({ q: next, offset: 0 })}
        />
      )}
      <LiveBody
        coverage={answer?.coverage}
        isOutdated={Boolean(subscription.failure)}
        footer={pager}
      >
        {content()}
      </LiveBody>
    </>
  );
}

interface KindFacetsProps {
  answer: SearchAnswer;
  q: string;
  onChange: (q: string) => void;
}

/** Shows the number of matches for each kind. Pressing one narrows the query to that kind. */
function KindFacets({ answer, q, onChange }: KindFacetsProps): ReactNode {
  const kinds = useKinds();
  const terms = q.split(' ');
  return (
    <div className="flex shrink-0 items-center overflow-x-auto border-b px-4 py-1">
      <span role="status" className="mr-2 shrink-0 font-medium tabular-nums">
        {formatCount(answer.total)} {answer.total === 1 ? 'match' : 'matches'}
      </span>
      {Object.entries(answer.kinds).map(([id, count]) => {
        const info = kinds.find((one) => one.id === id);
        const term = `kind:${id}`;
        const isOn = terms.includes(term);
        const toggled = isOn ? terms.filter((one) => one !== term) : [...terms, term];
        return (
          <Button
            key={id}
            variant="ghost"
            title={id}
            aria-pressed={isOn}
            onClick={() => onChange(toggled.join(' '))}
          >
            {info ? kindTitle(info) : id}{' '}
            <span className="font-normal tabular-nums">{formatCount(count)}</span>
          </Button>
        );
      })}
    </div>
  );
}
