import { existsSync } from 'node:fs';
import type { ImportItem } from '@/lib/api/features/interpreters';
import { openDatabase } from '@/lib/database/database';
import { gatherFiles } from '@/lib/interpreter/suites/gather';
import { describeItem, summarise, versionsOf } from '@/lib/interpreter/suites/import-plan';
import { databaseRules, serverRules, type RuleKeeper } from '@/lib/interpreter/suites/rule-keepers';
import { defaultDataDir, resolveSettings } from '@/lib/runtime/settings/resolve';
import { confirm } from './session';

/** The flags, including those of the main command that were given before `interpret`. */
type TransferFlags = Record<string, unknown> & { server?: string; yes?: boolean };

const isRefused = ({ action }: ImportItem): boolean => action === 'refuse';

/** False if anything is refused. */
export async function importCommand(places: string[], flags: TransferFlags): Promise<boolean> {
  const files = await gatherFiles(places, true);
  return withRules(flags, async (keeper) => {
    const plan = await keeper.import({ files, write: false });
    console.log([...plan.items.map(describeItem), summarise(plan)].join('\n'));
    const isSound = !plan.items.some(isRefused);
    if (!plan.items.some(({ action }) => action === 'add' || action === 'replace')) return isSound;
    if (!flags.yes && !(await confirm('Write these changes?'))) {
      console.error('Nothing was written. With --yes it is written without asking.');
      return isSound;
    }

    const done = await keeper.import({ files, write: true, replacing: versionsOf(plan) });
    const shown = new Set(plan.items.map(describeItem));
    const surprises = done.items.map(describeItem).filter((line) => !shown.has(line));
    console.log([...surprises, summarise(done)].join('\n'));
    return !done.items.some(isRefused);
  });
}

export async function exportCommand(names: string[], flags: TransferFlags): Promise<void> {
  const text = await withRules(flags, (keeper) => keeper.export([...new Set(names)]), true);
  if (text) console.log(text.replace(/\n$/, ''));
  else console.error('There are no rules.');
}

async function withRules<Result>(
  flags: TransferFlags,
  work: (keeper: RuleKeeper) => Promise<Result>,
  mustExist = false,
): Promise<Result> {
  if (flags.server !== undefined)
    return work(serverRules(flags.server, process.env.FLEETGLASS_TOKEN));
  const { hub, dataDir } = resolveSettings(flags, process.env);
  if (hub) {
    throw new Error(
      `The rules are kept on the hub "${hub}". Name a running Fleetglass with --server.`,
    );
  }
  if (mustExist && dataDir && !existsSync(dataDir))
    throw new Error(`There is no folder ${dataDir}.`);
  const database = openDatabase(dataDir ?? defaultDataDir(process.env));
  try {
    return await work(databaseRules(database));
  } finally {
    database.close();
  }
}
