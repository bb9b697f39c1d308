import {
  Ban,
  CircleCheckBig,
  Container,
  FileUp,
  LockOpen,
  Pause,
  Play,
  SquarePen,
  Truck,
  Zap,
  LogOut,
  type LucideIcon,
  Pencil,
  RotateCw,
  Scaling,
  Tag,
  Trash2,
  Undo2,
} from 'lucide-react';
import type { PaletteCommand } from '@/components/palette/page-commands';
import type { ActionType } from '@/lib/api/features/actions';

interface Look {
  title: string;
  /** What the button that starts the run says before the count, if not the title. */
  verb?: string;
  icon: LucideIcon;
  isDestructive?: boolean;
}

/** Menus list the actions in this order. */
const ACTION_LOOKS: Record<ActionType, Look> = {
  apply: { title: 'Apply', icon: FileUp },
  edit: { title: 'Edit YAML', verb: 'Save', icon: Pencil },
  'set-value': { title: 'Edit a value', verb: 'Save', icon: SquarePen },
  trigger: { title: 'Trigger', icon: Zap },
  scale: { title: 'Scale', icon: Scaling },
  restart: { title: 'Restart', icon: RotateCw },
  'set-image': { title: 'Set image', verb: 'Set the image of', icon: Container },
  undo: { title: 'Undo rollout', verb: 'Roll back', icon: Undo2 },
  suspend: { title: 'Suspend', icon: Pause },
  resume: { title: 'Resume', icon: Play },
  cordon: { title: 'Cordon', icon: Ban },
  uncordon: { title: 'Uncordon', icon: CircleCheckBig },
  label: { title: 'Label', icon: Tag },
  drain: { title: 'Drain', icon: Truck, isDestructive: true },
  evict: { title: 'Evict', icon: LogOut, isDestructive: true },
  'remove-finalizer': {
    title: 'Remove a finalizer',
    verb: 'Remove it from',
    icon: LockOpen,
    isDestructive: true,
  },
  delete: { title: 'Delete', icon: Trash2, isDestructive: true },
};

export const ACTION_TYPES = Object.keys(ACTION_LOOKS) as ActionType[];

/** kubectl calls the suspension of a Deployment a pause. */
const OF_DEPLOYMENTS: Partial<Record<ActionType, Partial<Look>>> = {
  suspend: { title: 'Pause rollout', verb: 'Pause' },
  resume: { title: 'Resume rollout', verb: 'Resume' },
};

export function lookOf(type: ActionType, kind?: string): Look {
  return { ...ACTION_LOOKS[type], ...(kind === 'deployments.apps' && OF_DEPLOYMENTS[type]) };
}

/** Turns actions into palette commands. `detail` says what they would act on. */
export function actionCommands(
  types: ActionType[],
  kind: string,
  detail: string,
  start: (type: ActionType) => void,
): PaletteCommand[] {
  return types.map((type) => {
    const { title, icon } = lookOf(type, kind);
    return { id: `${type} ${detail}`, title, icon, detail: detail, run: () => start(type) };
  });
}
