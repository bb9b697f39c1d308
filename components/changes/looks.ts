import { Activity, type LucideIcon, Minus, Pencil, Plus, TriangleAlert } from 'lucide-react';
import type { ChangeType } from '@/lib/api/features/changes';

interface Look {
  title: string;
  icon: LucideIcon;
  text: string;
  fill: string;
}

/** Bars stack the types in this order, so that the changes made by users are nearest the axis. */
export const CHANGE_LOOKS: Record<ChangeType, Look> = {
  updated: { title: 'Updated', icon: Pencil, text: 'text-accent', fill: 'bg-accent' },
  created: { title: 'Created', icon: Plus, text: 'text-literal', fill: 'bg-literal' },
  deleted: { title: 'Deleted', icon: Minus, text: 'text-muted', fill: 'bg-faint' },
  health: { title: 'Health', icon: Activity, text: 'text-muted', fill: 'bg-line-strong' },
  warning: { title: 'Warning', icon: TriangleAlert, text: 'text-warn', fill: 'bg-warn-fill' },
};

export const TYPES_IN_ORDER = Object.keys(CHANGE_LOOKS) as ChangeType[];
