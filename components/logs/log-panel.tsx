import { type ReactNode, useDeferredValue, useMemo } from 'react';
import type { FleetObject } from '@/components/compare/links';
import { download } from '@/components/data/download';
import { useLogs, useReconnect } from '@/components/data/use-stream';
import { LiveBody } from '@/components/fleet/live-body';
import { NoData } from '@/components/fleet/no-data';
import { Button } from '@/components/ui/button';
import type { BufferedLine } from '@/lib/formats/log-buffer';
import { parseFilter } from './line-filter';
import { LogControls } from './log-controls';
import { LogLines } from './log-lines';
import { NoLines } from './no-lines';
import { SourceBar } from './source-bar';
import { useLogView } from './use-log-view';

interface Props {
  object: FleetObject;
  /** An empty list means all clusters. */
  clusters: string[];
  /** True on the Logs page, where the panel also handles the `/` key. */
  isPage?: boolean;
  /** Extra controls for the toolbar. */
  children?: ReactNode;
}

export function LogPanel({ object, clusters, isPage = false, children }: Props): ReactNode {
  const [view, change] = useLogView();
  const { container, previous, unhealthy, tail } = view;
  const follow = view.follow && !previous;
  const request = { ...object, cluster: clusters, container, previous, unhealthy, follow, tail };
  const { value: log, failure } = useLogs(request);
  const reconnect = useReconnect();
  const text = useDeferredValue(view.filter);
  const filter = useMemo(() => parseFilter(text), [text]);
  const lines = useMemo(() => log?.lines.filter(filter.matches) ?? [], [log?.lines, filter]);
  const status = log?.status;
  const isOnePod = status?.sources.some(({ origin }) => origin.pod === object.name);

  function content() {
    if (!log || !status) {
      const actions =
        failure?.code === 'forbidden' ? (
          <Button onClick={reconnect}>Show what I may read</Button>
        ) : (
          <Button onClick={() => change(null)}>Reset the options</Button>
        );
      return <NoData noun="logs" cause={failure?.message} actions={actions} />;
    }
    if (lines.length === 0)
      return <NoLines status={status} view={view} change={change} buffered={log.lines.length} />;
    return (
      <LogLines
        key={JSON.stringify([request, text])}
        lines={lines}
        dropped={log.dropped}
        highlight={filter.highlight}
        wrap={view.wrap}
        shows={{
          date: new Date(lines[0]!.time).toDateString() !== new Date().toDateString(),
          cluster: status.coverage.clusters.length > 1,
          pod: !isOnePod,
          container: !container && status.containers.length > 1,
        }}
      />
    );
  }

  const footer = status && (
    <SourceBar status={status} shown={lines.length} buffered={log.lines.length}>
      {(!isOnePod || unhealthy) && (
        <Button
          variant="ghost"
          aria-pressed={unhealthy}
          onClick={() => change({ unhealthy: !unhealthy })}
        >
          Unhealthy pods only
        </Button>
      )}
    </SourceBar>
  );
  return (
    <>
      <LogControls
        view={view}
        change={change}
        isPage={isPage}
        containers={status?.containers ?? []}
        onDownload={lines.length > 0 ? () => downloadLines(object.name, lines) : undefined}
      >
        {children}
      </LogControls>
      <LiveBody coverage={status?.coverage} footer={footer}>
        {content()}
      </LiveBody>
    </>
  );
}

function textOf({ time, origin, text, cut, isNote }: BufferedLine): string {
  const said = isNote ? `[Fleetglass] ${text}` : text;
  const rest = cut ? ` [${cut} more bytes]` : '';
  return `${time} ${origin.cluster}/${origin.pod}/${origin.container} ${said}${rest}\n`;
}

function downloadLines(name: string, lines: BufferedLine[]): void {
  download(`${name}.log`, 'text/plain', lines.map(textOf));
}
