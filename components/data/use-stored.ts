import { useCallback, useMemo, useSyncExternalStore } from 'react';

const PREFIX = 'fleetglass:';

const listeners = new Set<() => void>();

/** Values that localStorage refused to store. They last until the page is unloaded. */
const unsaved = new Map<string, string>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  window.addEventListener('storage', listener);
  return () => {
    listeners.delete(listener);
    window.removeEventListener('storage', listener);
  };
}

function readText(key: string): string | null {
  try {
    return unsaved.get(key) ?? localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

function parse(text: string | null): unknown {
  try {
    return JSON.parse(text ?? 'null');
  } catch {
    return null;
  }
}

/**
 * State that is kept in localStorage. `read` must turn anything that is stored into a valid value.
 */
export function useStored<Value>(
  key: string,
  read: (stored: unknown) => Value,
): [Value, (value: Value) => void] {
  const text = useSyncExternalStore(
    subscribe,
    () => readText(key),
    () => null,
  );
  const store = useCallback(
    (value: Value) => {
      try {
        localStorage.setItem(PREFIX + key, JSON.stringify(value));
        unsaved.delete(key);
      } catch {
        unsaved.set(key, JSON.stringify(value));
      }
      listeners.forEach((notify) => notify());
    },
    [key],
  );
  return [useMemo(() => read(parse(text)), [read, text]), store];
}

export function readStrings(stored: unknown): string[] | null {
  if (!Array.isArray(stored)) return null;
  return [...new Set(stored.filter((item) => typeof item === 'string'))];
}
