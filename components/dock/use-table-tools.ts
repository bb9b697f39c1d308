import { ListChecks } from 'lucide-react';
import { useFleetValue } from '@/components/data/use-stream';
import { useHotkeys, type KeyName } from '@/components/hooks/use-hotkeys';
import { useOfferCommands } from '@/components/palette/page-commands';
import { countOf } from '@/components/ui/format';
import type { WindowParameters } from '@/lib/api/requests';
import type { Row } from '@/lib/api/window';
import { KINDS_WITH_PODS, useTools } from './tools';
import { useDock } from './use-dock';

interface Options {
  request: WindowParameters;
  title: string;
  checked: Row[];
  /** The drawer has the keys while it is open. */
  isDrawerOpen: boolean;
}

interface TableTools {
  /** Opens the tab of the key's tool for the row. Returns false if there is none. */
  onRowKey: (key: KeyName, row: Row) => unknown;
  /** Opens a command for the checked rows, or without any for all that match. */
  runCommand: (() => void) | undefined;
}

/** The ways from a table into the dock. */
export function useTableTools({ request, title, checked, isDrawerOpen }: Options): TableTools {
  const { kind, q = '', cluster = [], namespace = [] } = request;
  const { open } = useDock();
  const toolsIn = useTools(kind);
  const targetOf = (row: Row) => ({
    cluster: row.cluster,
    kind,
    namespace: row.namespace,
    name: row.name,
  });
  const canRun = useFleetValue(({ readOnly }) => !readOnly) && KINDS_WITH_PODS.includes(kind);

  function runCommand() {
    const targets = checked.map((row) => ({ ...targetOf(row), uid: row.uid }));
    open(
      checked.length > 0
        ? { type: 'command', title: countOf(checked.length, 'selected row'), pods: { targets } }
        : { type: 'command', title: q || title, pods: { query: { kind, q, cluster, namespace } } },
    );
  }
  useHotkeys({ command: () => (canRun && !isDrawerOpen ? runCommand() : false) });
  const detail = checked.length > 0 ? countOf(checked.length, 'selected row') : 'all rows';
  const command = { id: 'run', title: 'Run a command', icon: ListChecks, detail, run: runCommand };
  useOfferCommands(canRun ? [command] : []);

  return {
    runCommand: canRun ? runCommand : undefined,
    onRowKey(key, row) {
      const tool = isDrawerOpen ? undefined : toolsIn(row.cluster).find((one) => one.key === key);
      return tool ? open(tool.tabOf(targetOf(row))) : false;
    },
  };
}
