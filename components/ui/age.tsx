import { type ReactNode, useSyncExternalStore } from 'react';
import { humanDuration } from '@/lib/kube/values/duration';

/** A time up to this far in the future is treated as clock skew. */
const SKEW_MS = 60_000;

const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;
let now = 0;

/** One timer serves every age on the page, so they all step together. */
function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  if (listeners.size === 1) {
    now = Date.now();
    timer = setInterval(() => {
      now = Date.now();
      listeners.forEach((notify) => notify());
    }, 1000);
  }
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    clearInterval(timer);
    now = 0;
  };
}

function ageText(time: string, suffix: string): string {
  now ||= Date.now();
  const elapsed = now - Date.parse(time);
  if (Number.isNaN(elapsed)) return time;
  if (elapsed < -SKEW_MS) return `in ${humanDuration(-elapsed)}`;
  return humanDuration(Math.max(0, elapsed)) + suffix;
}

/** Whether an RFC 3339 instant is over this long ago. It renders only when that changes. */
export function useIsOlderThan(time: string, ageMs: number): boolean {
  const isOlder = () => (now ||= Date.now()) - Date.parse(time) > ageMs;
  return useSyncExternalStore(subscribe, isOlder, () => false);
}

/** The time since an RFC 3339 instant, as kubectl prints it. It renders only when its text changes. */
export function Age({ time, ago = false }: { time: string; ago?: boolean }): ReactNode {
  const text = useSyncExternalStore(
    subscribe,
    () => ageText(time, ago ? ' ago' : ''),
    () => '',
  );
  // Inside a status region, a screen reader would otherwise announce every tick.
  return (
    <time dateTime={time} title={time} aria-live="off" className="whitespace-nowrap tabular-nums">
      {text}
    </time>
  );
}
