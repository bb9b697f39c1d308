import { resolve } from 'node:path';
import { Command } from 'commander';
import { keepRevocations } from '@/lib/access/signin/revocations';
import { backUp, restore } from '@/lib/database/backup';
import { MAIN_FILE, type DatabaseFile } from '@/lib/database/database';
import { HISTORY_FILE } from '@/lib/history/archive/schema';
import { defaultDataDir } from '@/lib/runtime/settings/resolve';
import { settingsOf, withSettings } from './setting-options';

function commandOf(
  name: string,
  description: string,
  run: (folder: string, dataDir: string, files: DatabaseFile[]) => string,
): Command {
  return withSettings(new Command(name), ['dataDir'])
    .description(description)
    .argument('<folder>', 'the backup')
    .option('--skip-history', 'leave the timeline of changes out')
    .action((folder: string, { skipHistory }: { skipHistory?: true }, command: Command) => {
      const dataDir = settingsOf(command).dataDir ?? defaultDataDir(process.env);
      console.log(
        run(resolve(folder), dataDir, skipHistory ? [MAIN_FILE] : [MAIN_FILE, HISTORY_FILE]),
      );
    });
}

export function backupCommand(): Command {
  return commandOf(
    'backup',
    'copy what is stored into a new folder; the server may be running',
    (folder, dataDir, files) =>
      `Copied ${backUp(dataDir, folder, files).join(' and ')} from ${dataDir} to ${folder}.`,
  );
}

export function restoreCommand(): Command {
  return commandOf(
    'restore',
    'put a backup in the data folder; the server must be stopped',
    (folder, dataDir, files) => {
      const aside = restore(folder, dataDir, files, keepRevocations);
      return `Restored ${folder} to ${dataDir}.${aside ? ` What it replaces is now in ${aside}.` : ''}`;
    },
  );
}
