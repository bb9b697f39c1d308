import { Download, File, FileQuestion, Folder } from 'lucide-react';
import type { ReactNode } from 'react';
import { Age } from '@/components/ui/age';
import { IconButton } from '@/components/ui/button';
import { formatBytes } from '@/components/ui/format';
import { ignoreRepeatedClick } from '@/components/ui/modal';
import { VirtualLines } from '@/components/ui/virtual-lines';
import type { FolderEntry } from '@/lib/api/features/files';

const ICONS = { folder: Folder, file: File, other: FileQuestion };

interface Props {
  entries: FolderEntry[];
  onEnter: (entry: FolderEntry) => void;
  onDownload: (entry: FolderEntry) => void;
}

export function EntryList({ entries, onEnter, onDownload }: Props): ReactNode {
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
              {type === 'folder' ? (
                <button
                  type="button"
                  onClick={() => onEnter(entry)}
                  className="link truncate whitespace-pre"
                >
                  {name}
                </button>
              ) : (
                <span className="truncate whitespace-pre">{name}</span>
              )}
              {isLink && <span className="text-xs text-faint">link</span>}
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
