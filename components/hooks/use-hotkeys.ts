import { useEffect, useEffectEvent } from 'react';
import { KEYS } from './keys';

/** Returning false leaves the key to others, and to the browser. */
type Handler = (stroke: string, target: Element) => unknown;

const TAKES_KEYS =
  'input:not([type=checkbox]), textarea, select, [contenteditable=true], [role=dialog], [data-takes-keys]';
const MODIFIERS = ['Shift', 'Control', 'Alt', 'AltGraph', 'Meta'];
const PREFIX = 'g';
/** A stray prefix must not swallow a key that comes much later. */
const PREFIX_LASTS_MS = 5000;

/**
 * Caches each event's stroke, because every listener gets the same event and the first one consumes
 * the prefix.
 */
const strokes = new WeakMap<KeyboardEvent, string>();
let prefixedAt = -Infinity;

/**
 * Names a key press, such as `j`, `g o` or `Ctrl+k` (also ⌘K). Plain keys are ignored in a field or
 * a dialog.
 */
function strokeOf(event: KeyboardEvent, target: Element): string {
  const { key, ctrlKey, metaKey, altKey, timeStamp } = event;
  // The browser's autofill sends events without a key.
  if (!key || MODIFIERS.includes(key)) return '';
  const isPrefixed = timeStamp - prefixedAt < PREFIX_LASTS_MS;
  prefixedAt = -Infinity;
  if (altKey && !event.getModifierState('AltGraph')) return '';
  if (!altKey && (ctrlKey || metaKey)) return `Ctrl+${key.toLowerCase()}`;
  if (event.defaultPrevented || target.closest(TAKES_KEYS)) return '';
  if (isPrefixed) return `${PREFIX} ${key}`;
  if (key === PREFIX) prefixedAt = timeStamp;
  return key;
}

export function useStrokes(handler: Handler): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { target } = event;
    if (!(target instanceof Element)) return;
    const stroke = strokes.get(event) ?? strokeOf(event, target);
    strokes.set(event, stroke);
    if (!stroke || handler(stroke, target) === false) return;
    event.preventDefault();
    strokes.set(event, '');
  });
  useEffect(() => {
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
}

export type KeyName = keyof typeof KEYS;

export function useHotkeys(handlers: Partial<Record<KeyName, Handler>>): void {
  useStrokes((stroke, target) => {
    const names = Object.keys(handlers) as KeyName[];
    const name = names.find((one) => KEYS[one].strokes.includes(stroke));
    const handler = name && handlers[name];
    return handler ? handler(stroke, target) : false;
  });
}
