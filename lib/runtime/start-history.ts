import { join } from 'node:path';
import { messageOf } from '@/lib/api/errors';
import { migrateHistory } from '@/lib/history/archive/schema';
import { History } from '@/lib/history/history';
import type { Interpreters } from '@/lib/interpreter/interpreters';
import type { Core } from './start-core';

/** Undefined with `--history off`. */
export function startHistory(core: Core, rules: Interpreters): History | undefined {
  const { fleet, shards, status, dataDir, settings, log, signal } = core;
  if (settings.history === 'off') {
    migrateHistory(dataDir, (error) => log.warn(messageOf(error)));
    return undefined;
  }
  return new History({
    readers: core.readers,
    fleet,
    shards,
    signal,
    rules,
    spawn: core.spawnHistory,
    // What happens to simulated clusters must not mix with, or push out, the history of real ones.
    folder: status.current.demo ? join(dataDir, 'demo') : dataDir,
    maxAgeMs: settings.historyAge,
    maxBytes: settings.historySize,
    onDeath: (cause) => log.error({ err: cause }, 'The history thread died.'),
    onStatus({ message }) {
      log.warn(message || 'History is being recorded again.');
      status.setWarning('history', message);
    },
  });
}
