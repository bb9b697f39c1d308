import {
  Ban,
  CircleCheckBig,
  LogOut,
  type LucideIcon,
  Pencil,
  RotateCw,
  Scaling,
  Tag,
  Trash2,
  Undo2,
} from 'lucide-react';
import { findKind } from '@/components/fleet/kinds';
import type { PaletteCommand } from '@/components/palette/page-commands';
import type { ActionType } from '@/lib/api/features/actions';
import type { KindInfo } from '@/lib/api/features/fleet';
import { isActionFor } from '@/lib/api/values/action-kinds';

interface Look {
  title: string;
  icon: LucideIcon;
  isDestructive?: boolean;
}

/** Menus list the actions in this order. */
export const ACTION_LOOKS: Record<ActionType, Look> = {
  edit: { title: 'Edit YAML', icon: Pencil },
  scale: { title: 'Scale', icon: Scaling },
  restart: { title: 'Restart', icon: RotateCw },
  undo: { title: 'Undo rollout', icon: Undo2 },
  cordon: { title: 'Cordon', icon: Ban },
  uncordon: { title: 'Uncordon', icon: CircleCheckBig },
  label: { title: 'Label', icon: Tag },
  evict: { title: 'Evict', icon: LogOut, isDestructive: true },
  delete: { title: 'Delete', icon: Trash2, isDestructive: true },
};

export function actionsFor(kinds: KindInfo[], id: string): ActionType[] {
  const kind = findKind(kinds, id) ?? { id };
  return (Object.keys(ACTION_LOOKS) as ActionType[]).filter((type) => isActionFor(type, kind));
}

/** Turns actions into palette commands. `detail` says what they would act on. */
export function actionCommands(
  types: ActionType[],
  detail: string,
  start: (type: ActionType) => void,
): PaletteCommand[] {
  return types.map((type) => {
    const { title, icon } = ACTION_LOOKS[type];
    return { id: `${type} ${detail}`, title, icon, detail: detail, run: () => start(type) };
  });
}
