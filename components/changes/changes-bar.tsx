import { useMutation } from '@tanstack/react-query';
import { Trash2, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { deleteAt } from '@/components/data/http';
import { AdminOnly } from '@/components/fleet/admin-only';
import { Button, IconButton } from '@/components/ui/button';
import { formatClock } from '@/components/ui/format';
import { Segments } from '@/components/ui/inputs/segments';
import { Modal, ModalFooter } from '@/components/ui/modal';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import type { ChangesView, ChangeView } from './use-changes-view';

const SPANS: Record<string, string> = {
  '5m': '5 min',
  '15m': '15 min',
  '1h': '1 h',
  '6h': '6 h',
  '24h': '24 h',
};

interface Props {
  view: ChangesView;
  change: ChangeView;
  canPurge: boolean;
}

const clockOf = (text: string) =>
  Number.isNaN(Date.parse(text)) ? `${text} ago` : formatClock(text);

export function ChangesBar({ view, change, canPurge }: Props): ReactNode {
  const { since, until } = view;
  const isPicked = until !== '' || !(since in SPANS);
  return (
    <ScreenBar title="Changes">
      {(['workload', 'kind', 'name'] as const).map(
        (key) =>
          view[key] && <Chip key={key} text={view[key]} onRemove={() => change({ [key]: '' })} />,
      )}
      <ScreenFilter
        label="Filter by name, kind or manager"
        value={view.text}
        onChange={(text) => change({ text }, 'replace')}
      />
      {isPicked && (
        <Chip
          text={`${clockOf(since)} – ${until ? clockOf(until) : 'now'}`}
          onRemove={() => change({ since: '1h', until: '' })}
        />
      )}
      <Segments
        label="Time range"
        titles={SPANS}
        value={isPicked ? '' : since}
        onChange={(span) => change({ since: span, until: '' })}
      />
      {canPurge && <PurgeButton />}
    </ScreenBar>
  );
}

function Chip({ text, onRemove }: { text: string; onRemove: () => void }) {
  return (
    <Button
      aria-label={`Remove the filter ${text}`}
      onClick={onRemove}
      className="max-w-72 bg-accent-soft! text-accent"
    >
      <span className="truncate">{text}</span>
      <X />
    </Button>
  );
}

function PurgeButton(): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const purge = useMutation({ mutationFn: () => deleteAt('/api/changes'), onSuccess: close });
  return (
    <AdminOnly>
      <IconButton icon={Trash2} label="Purge all history" onClick={() => setAsking(true)} />
      {isAsking && (
        <Modal title="Purge all history?" className="max-w-md" onClose={close}>
          <p className="p-4">
            Every recorded change of every cluster is erased, regardless of this page’s filters. The
            audit log is kept, and recording continues.
          </p>
          <ModalFooter error={purge.error}>
            <Button onClick={close}>Cancel</Button>
            <Button variant="danger" disabled={purge.isPending} onClick={() => purge.mutate()}>
              Purge
            </Button>
          </ModalFooter>
        </Modal>
      )}
    </AdminOnly>
  );
}
