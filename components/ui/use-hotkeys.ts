import { useEffect, useEffectEvent } from 'react';

/** A handler that returns false leaves the key to the browser. */
export type Hotkeys = Record<string, (target: Element) => unknown>;

const TAKES_KEYS = 'input, textarea, select, [contenteditable=true], [role=dialog]';

/** Keys without a modifier, by `event.key`. They rest while a field or a dialog has the focus. */
export function useHotkeys(hotkeys: Hotkeys): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { target, key, defaultPrevented, ctrlKey, metaKey, altKey } = event;
    if (defaultPrevented || ctrlKey || metaKey || altKey) return;
    if (!(target instanceof Element) || target.closest(TAKES_KEYS)) return;
    const handler = hotkeys[key];
    if (handler && handler(target) !== false) event.preventDefault();
  });
  useEffect(() => {
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
}
