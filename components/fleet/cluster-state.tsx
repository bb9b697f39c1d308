import clsx from 'clsx';
import {
  CircleCheck,
  CircleMinus,
  CirclePause,
  CircleX,
  Contrast,
  DatabaseZap,
  History,
  KeyRound,
  LoaderCircle,
  Lock,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { ClusterState } from '@/lib/api/coverage';
import type { CoverageReason } from '@/lib/api/reasons';

/** Worst first. */
const LOOKS: Record<ClusterState, { icon: LucideIcon; text: string; label: string }> = {
  unreachable: { icon: CircleX, text: 'text-bad', label: 'Unreachable' },
  stale: { icon: History, text: 'text-warn', label: 'Stale' },
  forbidden: { icon: Lock, text: 'text-bad', label: 'Forbidden' },
  partial: { icon: Contrast, text: 'text-warn', label: 'Partial' },
  uncached: { icon: DatabaseZap, text: 'text-warn', label: 'Uncached' },
  syncing: { icon: LoaderCircle, text: 'text-muted', label: 'Syncing' },
  paused: { icon: CirclePause, text: 'text-muted', label: 'Paused' },
  absent: { icon: CircleMinus, text: 'text-muted', label: 'Absent' },
  live: { icon: CircleCheck, text: 'text-good', label: 'Live' },
};

const ORDER = Object.keys(LOOKS);

/** A lower rank is a worse state. */
export function stateRank(state: ClusterState): number {
  return ORDER.indexOf(state);
}

export function worstFirst<Item extends { state: ClusterState }>(clusters: Item[]): Item[] {
  return clusters.toSorted((one, other) => stateRank(one.state) - stateRank(other.state));
}

/** True for a state that means a failure, unlike `syncing`, `paused`, `absent` and `live`. */
export function isFaulty(state: ClusterState): boolean {
  return stateRank(state) < stateRank('syncing');
}

const SIGN_IN_FAILED = { icon: KeyRound, text: 'text-bad', label: 'Sign-in failed' };

/** True if the cluster's exec plugin is the cause of the failure. */
export function isPluginFailure(reason?: CoverageReason): boolean {
  return reason === 'PluginFailed' || reason === 'PluginNotInstalled';
}

/**
 * Every cluster that never answered is `unreachable`, so only the reason identifies a failed
 * sign-in.
 */
function failedSignIn(state: ClusterState, reason?: CoverageReason): boolean {
  return state === 'unreachable' && (reason === 'Unauthorized' || isPluginFailure(reason));
}

/** The state within a sentence, as in "west has been stale". */
export function stateWords(state: ClusterState, reason?: CoverageReason): string {
  return failedSignIn(state, reason) ? 'unable to sign in' : state;
}

export function stateLabel(state: ClusterState, reason?: CoverageReason): string {
  return lookOf(state, reason).label;
}

function lookOf(state: ClusterState, reason?: CoverageReason) {
  return failedSignIn(state, reason) ? SIGN_IN_FAILED : LOOKS[state];
}

export function StateBadge({
  state,
  reason,
}: {
  state: ClusterState;
  reason?: CoverageReason;
}): ReactNode {
  const { icon: Icon, text, label } = lookOf(state, reason);
  return (
    <span className={clsx('flex shrink-0 items-center gap-1.5 font-medium', text)}>
      <Icon className={clsx(state === 'syncing' && 'animate-spin')} />
      {label}
    </span>
  );
}
