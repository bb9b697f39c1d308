import { Channel, type Port } from '@/lib/async/channel';
import { TURN_MS, nextTurn } from '@/lib/async/event-loop';
import { openDatabase, type Database } from '@/lib/database/database';
import { causeOf } from '@/lib/database/errors';
import { Archive } from './archive/archive';
import { HISTORY_FILE } from './archive/schema';
import { describe, type Entry } from './describe/describe';
import type { ArchiveOptions, Attempt, Delivery, WorkerCalls } from './protocol';

const REOPEN_MS = 5000;

/** The history thread: it describes what the main thread saw, stores it, and answers queries. */
export function serveHistory(port: Port, onClose: () => void): void {
  let options: ArchiveOptions;
  let opened: { archive: Archive; database: Database } | undefined;
  let failure = { at: 0, cause: '' };
  /** The latest transition of each watch, while there is no file to write it to. */
  const early = new Map<string, Delivery['transitions'][number]>();

  const attempt = <Value>(work: (archive: Archive) => Value): Attempt<Value> => {
    try {
      if (!opened && Date.now() - failure.at < REOPEN_MS) return { failure: failure.cause };
      const database = opened?.database ?? openDatabase(options.folder, HISTORY_FILE);
      opened ??= { database, archive: new Archive(database, options) };
      return { value: work(opened.archive) };
    } catch (error) {
      failure = { at: Date.now(), cause: causeOf(error) };
      return { failure: failure.cause };
    }
  };

  const store = (entries: Entry[], delivery: Omit<Delivery, 'detectedChanges'>): string => {
    const late = [...early.values()].map((transition) => ({ ...transition, at: delivery.at }));
    const transitions = [...late, ...delivery.transitions];
    const outcome = attempt((archive) => archive.write(entries, { ...delivery, transitions }));
    if (opened) early.clear();
    else
      for (const transition of transitions) early.set(JSON.stringify(transition.watch), transition);
    return 'failure' in outcome ? outcome.failure : outcome.value;
  };

  let isPreparing = false;
  let isClosing = false;
  const prepareReads = async (): Promise<void> => {
    if (isPreparing) return;
    isPreparing = true;
    for (let hasMore = true; hasMore;) {
      await nextTurn();
      const outcome = !isClosing && attempt((archive) => archive.prepareReads());
      hasMore = outcome && 'value' in outcome && outcome.value;
    }
    isPreparing = false;
  };

  /** The deliveries, which are stored in order. Reads are answered between their slices. */
  let delivered = Promise.resolve('');
  const deliver = async ({ detectedChanges, ...delivery }: Delivery): Promise<string> => {
    const entries: Entry[] = [];
    let turnAt = performance.now();
    for (const entry of describe(detectedChanges)) {
      if (entry) entries.push(entry);
      if (performance.now() - turnAt < TURN_MS) continue;
      await nextTurn();
      turnAt = performance.now();
    }
    const cause = store(entries, delivery);
    void prepareReads();
    return cause;
  };

  new Channel<Record<never, never>, WorkerCalls>(port, {
    open: (given) => void (options = given),
    deliver: (delivery) => (delivered = delivered.then(() => deliver(delivery))),
    find: (question) => attempt((archive) => archive.find(question)),
    kinds: () => attempt((archive) => archive.kinds()),
    objectOf: (id, grants) => attempt((archive) => archive.objectOf(id, grants)),
    async purge() {
      await delivered;
      return attempt((archive) => (archive.purge(Date.now()), null));
    },
    async close() {
      isClosing = true;
      await delivered;
      opened?.database.close();
      onClose();
    },
  });
}
