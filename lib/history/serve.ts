import { Channel, type Port } from '@/lib/async/channel';
import { openDatabase, type Database } from '@/lib/database/database';
import { causeOf } from '@/lib/database/errors';
import { Archive } from './archive/archive';
import { HISTORY_FILE } from './archive/schema';
import { describe } from './describe/describe';
import type { ArchiveOptions, Attempt, Delivery, WorkerCalls } from './protocol';

const REOPEN_MS = 5000;

/** The history thread: it describes what the main thread saw, stores it, and answers questions. */
export function serveHistory(port: Port, onClose: () => void): void {
  let options: ArchiveOptions;
  let opened: { archive: Archive; database: Database } | undefined;
  let failure = { at: 0, cause: '' };
  /** The latest turn of each watch, while there is no file to write it to. */
  const early = new Map<string, Delivery['turns'][number]>();

  const attempt = <Value>(work: (archive: Archive) => Value): Attempt<Value> => {
    try {
      if (!opened && Date.now() - failure.at < REOPEN_MS) return { trouble: failure.cause };
      const database = opened?.database ?? openDatabase(options.folder, HISTORY_FILE);
      opened ??= { database, archive: new Archive(database, options) };
      return { value: work(opened.archive) };
    } catch (error) {
      failure = { at: Date.now(), cause: causeOf(error) };
      return { trouble: failure.cause };
    }
  };

  new Channel<Record<never, never>, WorkerCalls>(port, {
    open: (given) => void (options = given),
    deliver({ detectedChanges, ...delivery }) {
      const entries = describe(detectedChanges);
      const late = [...early.values()].map((turn) => ({ ...turn, at: delivery.at }));
      const turns = [...late, ...delivery.turns];
      const outcome = attempt((archive) => archive.write(entries, { ...delivery, turns }));
      if (opened) early.clear();
      else for (const turn of turns) early.set(JSON.stringify(turn.watch), turn);
      return 'trouble' in outcome ? outcome.trouble : outcome.value;
    },
    find: (question) => attempt((archive) => archive.find(question)),
    kinds: () => attempt((archive) => archive.kinds()),
    objectOf: (id, grants) => attempt((archive) => archive.objectOf(id, grants)),
    purge: () => attempt((archive) => (archive.purge(Date.now()), null)),
    close() {
      opened?.database.close();
      onClose();
    },
  });
}
