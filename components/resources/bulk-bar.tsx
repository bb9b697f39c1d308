import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionDropdown } from '@/components/actions/action-menu';
import { actionCommands, lookOf } from '@/components/actions/looks';
import { suitsRows, useActionsFor } from '@/components/actions/offered';
import { useActionDialog } from '@/components/actions/use-action-dialog';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { useOfferCommands } from '@/components/palette/page-commands';
import { Button, IconButton } from '@/components/ui/button';
import { countOf, formatCount } from '@/components/ui/format';
import type { ActionType } from '@/lib/api/features/actions';
import type { Row } from '@/lib/api/window';

/** These have a button, and any other action is in the menu. No kind has more than four of them. */
const ON_THE_BAR: ActionType[] = [
  'trigger',
  'scale',
  'restart',
  'cordon',
  'drain',
  'label',
  'evict',
  'delete',
];

interface Props {
  kind: string;
  rows: Row[];
  problem: string;
  onClear: () => void;
  /** Further buttons, which stand before the actions. */
  children?: ReactNode;
}

/** Offers the actions for the checked rows. */
export function BulkBar({ kind, rows, problem: given, onClear, children }: Props): ReactNode {
  const { start } = useActionDialog(onClear);
  const hasApiServer = useHasApiServer();
  const stored = rows.find(({ cluster }) => !hasApiServer(cluster))?.cluster;
  const problem =
    given || (stored && `${stored} is read from etcd, so its objects cannot be changed.`);
  const targets = rows.map(({ cluster, namespace, name, uid }) => ({
    cluster,
    kind,
    namespace,
    name,
    uid,
  }));
  const types = useActionsFor(kind, problem ? undefined : rows[0]?.cluster).filter((type) =>
    suitsRows(type, rows),
  );
  const inMenu = types.filter((type) => !ON_THE_BAR.includes(type));
  useOfferCommands(
    actionCommands(types, kind, countOf(rows.length, 'selected row'), (type) =>
      start(type, targets),
    ),
  );
  if (rows.length === 0 && !problem) return null;
  const clusters = new Set(rows.map(({ cluster }) => cluster)).size;
  return (
    <>
      <div
        role="group"
        aria-label="Selection"
        className="flex min-h-11 shrink-0 flex-wrap items-center gap-1.5 border-t bg-accent-soft py-1.5 pr-2 pl-4"
      >
        <p role="status" className="mr-auto pr-2 font-medium">
          {problem || `${formatCount(rows.length)} selected in ${countOf(clusters, 'cluster')}`}
        </p>
        {!problem && children}
        {types
          .filter((type) => ON_THE_BAR.includes(type))
          .map((type) => {
            const { title, icon: Icon, isDestructive } = lookOf(type, kind);
            return (
              <Button
                key={type}
                title={title}
                className={isDestructive ? 'text-bad' : ''}
                onClick={() => start(type, targets)}
              >
                <Icon />
                <span className="@max-3xl:sr-only">{title}</span>
              </Button>
            );
          })}
        {inMenu.length > 0 && (
          <ActionDropdown
            label="More"
            kind={kind}
            types={inMenu}
            onChoose={(type) => start(type, targets)}
          />
        )}
        <IconButton icon={X} label="Clear the selection" onClick={onClear} />
      </div>
    </>
  );
}
