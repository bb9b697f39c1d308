import { Check, ChevronRight, Download, History, Save, Trash2 } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useScope } from '@/components/fleet/use-scope';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { DraftMark } from '@/components/interpreters/draft-mark';
import { exportUrl, interpretersHref } from '@/components/interpreters/links';
import { useOfferCommands } from '@/components/palette/page-commands';
import { Button, IconButton } from '@/components/ui/button';
import { DownloadLink } from '@/components/ui/download-link';
import type { Origin } from './use-workbench-url';

export type DialogName = 'revisions' | 'delete' | 'discard';

interface Props {
  origin: Origin;
  isSaved: boolean;
  isChanged: boolean;
  /** Null while there is nothing that could be saved. */
  onReview: (() => void) | null;
  onOpenDialog: (question: DialogName) => void;
}

export function WorkbenchHeader({
  origin,
  isSaved,
  isChanged,
  onReview,
  onOpenDialog,
}: Props): ReactNode {
  const [scope] = useScope();
  const name = typeof origin === 'string' ? origin : '';

  useHotkeys({
    save() {
      if (!document.querySelector('[role=dialog]')) onReview?.();
    },
  });
  useOfferCommands(
    onReview
      ? [
          {
            id: 'save-rule',
            title: 'Preview and save',
            icon: Save,
            shortcut: 'Ctrl S',
            run: onReview,
          },
        ]
      : [],
  );

  return (
    <div className="flex min-h-[49px] shrink-0 items-center gap-1 border-b px-4 py-2 max-lg:flex-wrap">
      <Link
        href={interpretersHref(scope)}
        prefetch={false}
        className="text-base text-muted hover:text-ink"
      >
        Interpreters
      </Link>
      <ChevronRight className="text-faint" />
      <h1 className="mr-2 truncate text-base font-semibold">{name || 'New rule'}</h1>
      {isChanged && <DraftMark origin={origin} />}
      <p role="status" className="mr-auto flex items-center gap-1 pr-2 text-xs text-muted">
        {isSaved && !isChanged && (
          <>
            <Check />
            Saved
          </>
        )}
      </p>
      {isChanged && (
        <Button variant="ghost" onClick={() => onOpenDialog('discard')}>
          Discard draft
        </Button>
      )}
      {name && (
        <Button variant="ghost" onClick={() => onOpenDialog('revisions')}>
          <History />
          Revisions
        </Button>
      )}
      {isSaved && (
        <>
          <DownloadLink
            href={exportUrl(name)}
            aria-label="Export the saved rule"
            title="Export the saved rule"
            variant="icon"
          >
            <Download />
          </DownloadLink>
          <IconButton
            icon={Trash2}
            label="Delete the rule"
            onClick={() => onOpenDialog('delete')}
          />
        </>
      )}
      <Button
        variant="primary"
        aria-keyshortcuts="Control+S Meta+S"
        disabled={!onReview}
        onClick={() => onReview?.()}
        className="ml-1"
      >
        Preview and save
      </Button>
    </div>
  );
}
