import { useEffect, useRef, useState } from 'react';
import { download } from '@/components/data/download';
import { getBlob, urlOf } from '@/components/data/http';
import { ContainerSocket } from '@/components/data/socket';
import { useLeavePrompt } from '@/components/hooks/use-leave-prompt';
import type { ContainerRequest } from '@/lib/api/features/terminals';

export interface Transfer {
  id: string;
  direction: 'download' | 'upload';
  path: string;
  bytes: number;
  /** Undefined where it is not known, as for a folder. */
  total: number | undefined;
  state: 'waiting' | 'running' | 'done' | 'failed';
  error?: Error;
  /** For an upload: sends it again, in place of the file that is there. */
  overwrite?(): void;
}

interface Transfers {
  transfers: Transfer[];
  download(place: ContainerRequest, path: string, fileName: string, size: number | undefined): void;
  upload(place: ContainerRequest, path: string, file: File): void;
  /** Cancels it if it is under way, and takes it off the list. */
  remove(id: string): void;
}

type Work = (onProgress: (bytes: number) => void, signal: AbortSignal) => Promise<unknown>;

const PROGRESS_GAP_MS = 100;

/** A tab's copies. Those in one direction run one after another, and closing the tab cancels them all. */
export function useTransfers(onUploaded: () => void): Transfers {
  const [transfers, setTransfers] = useState<Transfer[]>([]);
  const running = useRef(new Map<string, AbortController>());
  const queues = useRef({ download: Promise.resolve(), upload: Promise.resolve() });
  useEffect(() => {
    const all = running.current;
    return () => all.forEach((lifetime) => lifetime.abort());
  }, []);
  useLeavePrompt(transfers.some(({ state }) => state === 'running'));

  function begin(
    place: ContainerRequest,
    given: Omit<Transfer, 'id' | 'bytes' | 'state'>,
    work: Work,
  ): void {
    const id = JSON.stringify([given.direction, place.name, place.container, given.path]);
    if (running.current.has(id)) return;
    const lifetime = new AbortController();
    const { signal } = lifetime;
    running.current.set(id, lifetime);
    setTransfers((now) => [
      ...now.filter((one) => one.id !== id),
      { ...given, id, bytes: 0, state: 'waiting' },
    ]);
    const update = (change: Partial<Transfer>): void => {
      if (!signal.aborted)
        setTransfers((now) => now.map((one) => (one.id === id ? { ...one, ...change } : one)));
    };
    let bytes = 0;
    let shownAt = 0;
    function onProgress(count: number): void {
      bytes = count;
      if (performance.now() - shownAt < PROGRESS_GAP_MS) return;
      shownAt = performance.now();
      update({ bytes });
    }
    async function run(): Promise<void> {
      if (signal.aborted) return;
      update({ state: 'running' });
      await work(onProgress, signal).then(
        () => update({ state: 'done', bytes }),
        (error: Error) => update({ state: 'failed', error }),
      );
      if (!signal.aborted) running.current.delete(id);
    }
    queues.current[given.direction] = queues.current[given.direction].then(run);
  }

  function upload(place: ContainerRequest, path: string, file: File, overwrite = false): void {
    const again = () => upload(place, path, file, true);
    begin(
      place,
      { direction: 'upload', path, total: file.size, overwrite: again },
      async (onDelivered, signal) => {
        // A folder that is dropped looks like a file until it is read.
        await file
          .slice(0, file.size && 1)
          .arrayBuffer()
          .catch(() => {
            throw new Error('It cannot be read. Only files can be uploaded, not folders.');
          });
        const url = urlOf('/api/files/upload', {
          ...place,
          path,
          size: file.size,
          overwrite: `${overwrite}`,
        });
        const socket = new ContainerSocket(
          url,
          { onOpen: () => socket.writeFile(file), onDelivered },
          signal,
        );
        await socket.ended;
        onDelivered(file.size);
        onUploaded();
      },
    );
  }

  return {
    transfers,
    upload,
    download: (place, path, fileName, total) =>
      begin(place, { direction: 'download', path, total }, async (onProgress, signal) => {
        const blob = await getBlob(
          urlOf('/api/files/download', { ...place, path }),
          onProgress,
          signal,
        );
        download(fileName, 'application/octet-stream', [blob]);
      }),
    remove(id) {
      running.current.get(id)?.abort();
      running.current.delete(id);
      setTransfers((now) => now.filter((one) => one.id !== id));
    },
  };
}
