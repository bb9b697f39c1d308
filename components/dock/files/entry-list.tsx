import clsx from 'clsx';
import { Download, File, FileQuestion, Folder } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { Age } from '@/components/ui/age';
import { IconButton } from '@/components/ui/button';
import { formatBytes } from '@/components/ui/format';
import { ignoreRepeatedClick } from '@/components/ui/modal';
import { VirtualLines } from '@/components/ui/virtual-lines';
import type { FolderEntry } from '@/lib/api/features/files';
import { showControls } from '@/lib/kube/controls';

const ICONS = { folder: Folder, file: File, other: FileQuestion };

interface Props {
  entries: FolderEntry[];
  onOpen: (entry: FolderEntry) => void;
  onDownload: (entry: FolderEntry) => void;
}

export function EntryList({ entries, onOpen, onDownload }: Props): ReactNode {
  return (
    <VirtualLines
      as="ul"
      aria-label="Files"
      items={entries}
      keyOf={({ name }) => name}
      lineHeight={28}
      mostPlain={200}
      onClickCapture={ignoreRepeatedClick}
    >
      {(entry, line) => {
        const { name, type, isLink, size, modifiedAt, mode } = entry;
        const Icon = ICONS[type];
        return (
          <li {...line} className="flex h-7 items-center gap-3 pr-2 pl-4 hover:bg-hover">
            <Icon className="text-muted" />
            <span className="flex min-w-0 flex-1 items-baseline gap-2">
              {type !== 'other' ? (
                <button
                  type="button"
                  data-entry
                  onClick={() => onOpen(entry)}
                  className={clsx(
                    'truncate whitespace-pre',
                    type === 'folder' ? 'link' : 'hover:underline',
                  )}
                >
                  {showControls(name)}
                </button>
              ) : (
                <span className="truncate whitespace-pre">{showControls(name)}</span>
              )}
              {isLink && <span className="text-xs text-faint">link</span>}
              {name.includes('\ufffd') && (
                <span className="text-xs text-faint">not UTF-8, so download its folder</span>
              )}
            </span>
            <span className="font-mono text-xs text-faint @max-xl:hidden">{mode}</span>
            <span className="w-16 text-right text-muted tabular-nums">
              {size !== undefined && formatBytes(size)}
            </span>
            <span className="w-20 text-right text-muted @max-md:hidden">
              {modifiedAt && <Age time={modifiedAt} ago />}
            </span>
            <IconButton
              icon={Download}
              label={`Download ${name}`}
              disabled={type === 'other'}
              onClick={() => onDownload(entry)}
            />
          </li>
        );
      }}
    </VirtualLines>
  );
}

const STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

/** For the element around the list: moves the focus from name to name. */
export function moveAmongEntries(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  const names = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-entry]')];
  if (!step || names.length === 0) return;
  event.preventDefault();
  const at = names.findIndex((name) => name.closest('li')!.contains(document.activeElement));
  names[at + step]?.focus();
}
