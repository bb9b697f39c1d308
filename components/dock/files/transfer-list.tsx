import clsx from 'clsx';
import { Download, TriangleAlert, Upload, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { detailOf } from '@/components/data/http';
import { Button, IconButton } from '@/components/ui/button';
import { countOf, formatBytes } from '@/components/ui/format';
import { Meter } from '@/components/ui/meter';
import { ignoreRepeatedClick } from '@/components/ui/modal';
import { Notice } from '@/components/ui/notice';
import type { Transfer } from './use-transfers';

const DONE = { download: 'Downloaded', upload: 'Uploaded' };

function describe({ direction, state, bytes, total, error }: Transfer): string {
  if (state === 'waiting') return 'Waiting';
  if (state === 'done') return `${DONE[direction]} ${formatBytes(bytes)}`;
  return error?.message ?? formatBytes(bytes) + (total ? ` of ${formatBytes(total)}` : '');
}

/** Only a few lines are in view, so what needs the user comes first. */
function inOrder(transfers: Transfer[]): Transfer[] {
  const that = (wanted: Transfer['state']) => transfers.filter(({ state }) => state === wanted);
  return [...that('failed'), ...that('running'), ...that('waiting'), ...that('done').reverse()];
}

function isReplaceable({ overwrite, error }: Transfer): boolean {
  return overwrite !== undefined && detailOf(error).reason === 'AlreadyExists';
}

export function TransferList({
  transfers,
  onRemove,
}: {
  transfers: Transfer[];
  onRemove: (id: string) => void;
}): ReactNode {
  if (transfers.length === 0) return null;
  const replaceable = transfers.filter(isReplaceable);
  return (
    <>
      {replaceable.length > 1 && (
        <Notice
          icon={TriangleAlert}
          tone="warn"
          edge="top"
          action={
            <Button
              onClickCapture={ignoreRepeatedClick}
              onClick={() => replaceable.forEach(({ overwrite }) => overwrite!())}
            >
              Replace all
            </Button>
          }
        >
          {countOf(replaceable.length, 'file')} exist already, and were not uploaded.
        </Notice>
      )}
      <ul
        aria-label="Copies"
        onClickCapture={ignoreRepeatedClick}
        className="max-h-1/3 shrink-0 overflow-y-auto border-t bg-panel"
      >
        {inOrder(transfers).map((transfer) => {
          const { id, direction, path, state, bytes, total, error, overwrite } = transfer;
          const Icon = direction === 'download' ? Download : Upload;
          const isOver = state === 'done' || state === 'failed';
          return (
            <li key={id} className="flex min-h-8 items-center gap-3 pr-2 pl-4">
              <Icon className="text-muted" />
              <span className="min-w-24 flex-1 truncate font-mono text-xs">{path}</span>
              <span
                role={isOver ? 'status' : undefined}
                className={clsx('wrap-anywhere tabular-nums', error ? 'text-bad' : 'text-muted')}
              >
                {describe(transfer)}
              </span>
              {state === 'running' && Boolean(total) && (
                <Meter
                  role="progressbar"
                  label={path}
                  value={bytes}
                  max={total!}
                  text={describe(transfer)}
                  className="w-32"
                />
              )}
              {isReplaceable(transfer) && <Button onClick={overwrite}>Replace it</Button>}
              <IconButton
                icon={X}
                label={`${isOver ? 'Dismiss' : 'Cancel'} ${path}`}
                onClick={() => onRemove(id)}
              />
            </li>
          );
        })}
      </ul>
    </>
  );
}
