import { createContext, type ReactNode, use, useMemo, useState } from 'react';
import { useConnectionStatus } from '@/components/data/use-stream';
import { tabKey, type Tab } from './tabs';

export interface OpenTab {
  key: string;
  tab: Tab;
  visits: number;
  /** Its terminal has ended, lost its connection or failed to open. */
  hasEnded?: boolean;
}

interface DockState {
  tabs: OpenTab[];
  /** Undefined while the dock is folded. */
  shownKey: string | undefined;
}

interface DockControls {
  /** As `show`, but a terminal that has ended is left as it is, and another opens. */
  open(tab: Tab): void;
  show(tab: Tab): void;
  close(key: string): void;
  setEnded(key: string, hasEnded: boolean): void;
  fold(): void;
}

const EMPTY: DockState = { tabs: [], shownKey: undefined };

const State = createContext(EMPTY);
const Controls = createContext<DockControls | null>(null);

function withShown({ tabs }: DockState, tab: Tab): DockState {
  const key = tabKey(tab);
  const index = tabs.findIndex((one) => one.key === key);
  const opened = { ...tabs[index], key, tab, visits: (tabs[index]?.visits ?? 0) + 1 };
  return { tabs: index < 0 ? [...tabs, opened] : tabs.with(index, opened), shownKey: key };
}

function withOpened(state: DockState, tab: Tab): DockState {
  const key = tabKey(tab);
  return tab.type === 'terminal' && state.tabs.some((one) => one.key === key && one.hasEnded)
    ? withOpened(state, { ...tab, copy: `${tab.copy ?? ''}+` })
    : withShown(state, tab);
}

function withClosed({ tabs, shownKey }: DockState, key: string): DockState {
  const rest = tabs.filter((one) => one.key !== key);
  const neighbour = rest[tabs.findIndex((one) => one.key === key)] ?? rest.at(-1);
  return { tabs: rest, shownKey: shownKey === key ? neighbour?.key : shownKey };
}

function withEnded(state: DockState, key: string, hasEnded: boolean): DockState {
  return {
    ...state,
    tabs: state.tabs.map((one) => (one.key === key ? { ...one, hasEnded } : one)),
  };
}

/** Holds the dock's tabs above every page, so that they outlast navigation. A sign-out closes them. */
export function DockProvider({ children }: { children: ReactNode }): ReactNode {
  const [state, setState] = useState(EMPTY);
  const { phase } = useConnectionStatus();
  if (phase === 'signed-out' && state !== EMPTY) setState(EMPTY);
  const controls = useMemo(
    (): DockControls => ({
      open: (tab) => setState((now) => withOpened(now, tab)),
      show: (tab) => setState((now) => withShown(now, tab)),
      close: (key) => setState((now) => withClosed(now, key)),
      setEnded: (key, hasEnded) => setState((now) => withEnded(now, key, hasEnded)),
      fold: () => setState((now) => ({ ...now, shownKey: undefined })),
    }),
    [],
  );
  return (
    <Controls value={controls}>
      <State value={state}>{children}</State>
    </Controls>
  );
}

export function useDock(): DockControls {
  const controls = use(Controls);
  if (!controls) throw new Error('This component must be inside a DockProvider.');
  return controls;
}

export function useDockState(): DockState {
  return use(State);
}
