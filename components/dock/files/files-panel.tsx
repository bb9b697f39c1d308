import { keepPreviousData, useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { ArrowUp, FolderOpen, Info, RefreshCw, TriangleAlert, Upload } from 'lucide-react';
import { useEffect, useId, useRef, useState, type DragEvent, type ReactNode } from 'react';
import { detailOf, getJson, urlOf } from '@/components/data/http';
import { DeletionNotice, useDeletion } from '@/components/dock/deleted-pod';
import { ConfirmForm, ContainerChoice, PanelBar } from '@/components/dock/panel-parts';
import type { FilesTab, TabProps } from '@/components/dock/tabs';
import { useDock } from '@/components/dock/use-dock';
import { Button, IconButton } from '@/components/ui/button';
import { FileButton } from '@/components/ui/file-button';
import { formatCount } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { Folder, FolderEntry, FolderRequest } from '@/lib/api/features/files';
import { EntryList, moveAmongEntries } from './entry-list';
import { FileView } from './file-view';
import { TransferList } from './transfer-list';
import { useTransfers } from './use-transfers';

const inside = (folder: string, name: string): string => `${folder.replace(/\/$/, '')}/${name}`;
const parentOf = (path: string): string => path.replace(/\/[^/]*\/?$/, '') || '/';

/** A container's files, which can be downloaded, and uploaded to by a button or a drop. */
export default function FilesPanel({ tab, visits, isShown }: TabProps<FilesTab>): ReactNode {
  const { open } = useDock();
  const [request, setRequest] = useState<FolderRequest>({
    ...tab.target,
    container: tab.container ?? '',
    confirmation: '',
  });
  const { data, error, isFetching, isPlaceholderData, refetch } = useQuery({
    queryKey: ['files', useId(), request],
    queryFn: ({ signal }) => getJson<Folder>(urlOf('/api/files', request), signal),
    placeholderData: keepPreviousData,
    // Each listing is an exec, and so happens only when it is asked for.
    refetchOnReconnect: false,
    retry: false,
    gcTime: 0,
  });
  const [folder, setFolder] = useState(data);
  if (data && data !== folder) setFolder(data);
  const { transfers, download, upload, remove } = useTransfers(() => void refetch());
  const [viewed, setViewed] = useState<string>();
  const body = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!body.current?.contains(document.activeElement)) body.current?.focus();
  }, [visits]);

  // A workload's tab stays with the pod that it first reached.
  const pod = folder ? { ...tab.target, kind: 'pods', name: folder.pod } : tab.target;
  const place = {
    ...pod,
    container: folder?.container ?? request.container,
    confirmation: request.confirmation,
  };
  const deletion = useDeletion(isShown && folder ? pod : null);
  const path = viewed ?? (error || isPlaceholderData ? request.path : folder?.path);
  const isDeleted = deletion === 'deleted';
  const current = error || isPlaceholderData || viewed || isDeleted ? undefined : folder;

  function go(to: string) {
    setViewed(undefined);
    setRequest({ ...place, path: to });
    body.current?.focus();
  }
  function openEntry({ name, type }: FolderEntry) {
    if (type === 'folder') return go(inside(folder!.path, name));
    setViewed(inside(folder!.path, name));
    body.current?.focus();
  }
  const goUp = () => path && path !== '/' && go(parentOf(path));

  function openInAnotherPod() {
    setViewed(undefined);
    if (request.kind === 'pods') setRequest({ ...request, ...tab.target });
    else void refetch();
  }

  function uploadAll(files: Iterable<File>) {
    if (!current) return;
    for (const file of files) upload(place, inside(current.path, file.name), file);
  }
  function save({ name, type, size }: FolderEntry) {
    download(place, inside(folder!.path, name), type === 'folder' ? `${name}.tar` : name, size);
  }
  function drop(event: DragEvent) {
    event.preventDefault();
    uploadAll(event.dataTransfer.files);
  }

  function content(): ReactNode {
    const { confirmation, reason } = detailOf(error);
    if (confirmation) {
      const confirm = (phrase: string) => setRequest({ ...request, confirmation: phrase });
      return <ConfirmForm confirmation={confirmation} verb="Open the files" onConfirm={confirm} />;
    }
    // The notice above explains any error from a deleted pod.
    if (error && !(isDeleted && request.kind === 'pods')) {
      const debug = () =>
        open({ type: 'terminal', target: pod, mode: 'debug', container: place.container });
      const action = reason === 'NoShell' && <Button onClick={debug}>Debug container</Button>;
      return (
        <Notice icon={TriangleAlert} tone="warn" role="alert" action={action}>
          {error.message} {action && 'A debug container has its files under /proc/1/root.'}
        </Notice>
      );
    }
    if (viewed) return <FileView request={{ ...place, path: viewed }} />;
    if (!folder) return <Loading title="Reading the folder" />;
    if (folder.entries.length === 0)
      return <StateMessage icon={FolderOpen} title="This folder is empty" />;
    return (
      <EntryList key={folder.path} entries={folder.entries} onOpen={openEntry} onDownload={save} />
    );
  }

  return (
    <>
      <PanelBar target={pod}>
        {folder && (
          <ContainerChoice
            {...folder}
            onChoose={(container) => {
              setViewed(undefined);
              setRequest({ ...place, container });
            }}
          />
        )}
        <IconButton
          icon={ArrowUp}
          label="Parent folder"
          disabled={!path || path === '/'}
          onClick={goUp}
        />
        <form
          className="flex min-w-40 flex-1"
          onSubmit={(event) => {
            event.preventDefault();
            const typed = `${new FormData(event.currentTarget).get('path')}`;
            go(typed.startsWith('/') ? typed : inside(folder?.path ?? '', typed));
          }}
        >
          <PathInput path={path ?? ''} />
        </form>
        <IconButton
          icon={RefreshCw}
          label="Read the folder again"
          disabled={isFetching || viewed !== undefined}
          onClick={() => void refetch()}
        />
        <FileButton disabled={!current} onPick={uploadAll}>
          <Upload />
          Upload
        </FileButton>
      </PanelBar>
      {deletion && (
        <DeletionNotice
          deletion={deletion}
          action={
            tab.target.kind !== 'pods' && (
              <Button onClick={openInAnotherPod}>Open in another pod</Button>
            )
          }
        />
      )}
      <div
        ref={body}
        role="group"
        aria-label="Content"
        tabIndex={0}
        onKeyDown={(event) =>
          event.key === 'Backspace' && !detailOf(error).confirmation
            ? goUp()
            : moveAmongEntries(event)
        }
        onDragOver={(event) => event.preventDefault()}
        onDrop={drop}
        className={clsx(
          'flex min-h-0 flex-1 flex-col overflow-y-auto outline-none *:shrink-0',
          (isPlaceholderData || isDeleted) && 'not-current',
        )}
      >
        {content()}
      </div>
      {current && !current.isComplete && (
        <Notice icon={Info} edge="top">
          Only {formatCount(current.entries.length)} of this folder’s entries are listed.
        </Notice>
      )}
      <TransferList transfers={transfers} onRemove={remove} />
    </>
  );
}

/** It shows the folder's path, until the user types another. */
function PathInput({ path }: { path: string }): ReactNode {
  const [draft, setDraft] = useState({ from: path, text: path });
  if (draft.from !== path) setDraft({ from: path, text: path });
  return (
    <input
      name="path"
      aria-label="Path"
      autoComplete="off"
      spellCheck={false}
      value={draft.text}
      onChange={({ target }) => setDraft({ from: path, text: target.value })}
      className="field flex-1 font-mono text-xs"
    />
  );
}
