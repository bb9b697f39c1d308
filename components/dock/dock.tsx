import clsx from 'clsx';
import { ChevronDown, ChevronUp, Maximize2, Minimize2, Unplug, X } from 'lucide-react';
import { lazy, Suspense, useEffect, useRef, useState, type ReactNode } from 'react';
import { CONNECTION_LOST } from '@/components/data/http';
import { useStored } from '@/components/data/use-stored';
import { useConnectionStatus, useTopic } from '@/components/data/use-stream';
import { ClusterMark } from '@/components/fleet/cluster-name';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { IconButton } from '@/components/ui/button';
import { ignoreRepeatedClick } from '@/components/ui/modal';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { HeightHandle, readHeight } from './height-handle';
import { lookOf, tabKey, type ForwardsTab, type Tab } from './tabs';
import { useDock, useDockState, type OpenTab } from './use-dock';

function NotLoaded(): ReactNode {
  return (
    <StateMessage icon={Unplug} title="This tab could not be loaded">
      {CONNECTION_LOST} Reload the page once it is back.
    </StateMessage>
  );
}

const notLoaded = () => ({ default: NotLoaded });

// Most visits open no tab, so xterm.js and the rest load when one is first shown.
const TerminalPanel = lazy(() => import('./terminal/terminal-panel').catch(notLoaded));
const FilesPanel = lazy(() => import('./files/files-panel').catch(notLoaded));
const CommandPanel = lazy(() => import('./command/command-panel').catch(notLoaded));
const ForwardsPanel = lazy(() => import('./forwards/forwards-panel').catch(notLoaded));

const FORWARDS: ForwardsTab = { type: 'forwards' };

/** Terminals, files, commands and port-forwards, below the page. A tab that is not shown keeps running. */
export function Dock(): ReactNode {
  const { tabs: opened, shownKey } = useDockState();
  const { show, fold } = useDock();
  const [height, setHeight] = useStored('dock-height', readHeight);
  const [isTall, setIsTall] = useState(false);
  const dock = useRef<HTMLElement>(null);
  const listed = useTopic('forwards', {}).value?.items.length ?? 0;
  const forwards = useConnectionStatus().phase === 'signed-out' ? 0 : listed;
  // Forwards outlast the page, so their tab is there for as long as they are.
  const lacksForwards = forwards > 0 && !opened.some(({ tab }) => tab.type === 'forwards');
  const tabs = lacksForwards
    ? [...opened, { key: tabKey(FORWARDS), tab: FORWARDS, visits: 0 }]
    : opened;
  const current = tabs.find(({ key }) => key === shownKey) ?? tabs.at(-1);

  useHotkeys({
    dock(_, target) {
      if (!current) return false;
      if (!shownKey || !dock.current?.contains(target)) return show(current.tab);
      setIsTall(false);
      focusPage();
    },
  });
  if (!current) return null;

  return (
    <section
      ref={dock}
      aria-label="Dock"
      style={{ height: shownKey && (isTall ? '100%' : height) }}
      className="relative z-30 flex max-h-[calc(100%-7rem)] shrink-0 flex-col border-t border-line-strong bg-canvas"
    >
      {shownKey && !isTall && <HeightHandle height={height} onChange={setHeight} />}
      <div className="flex h-9 shrink-0 items-center border-b bg-panel pr-2">
        <ul
          aria-label="Tabs"
          className="flex h-full min-w-0 flex-1 overflow-x-auto [scrollbar-width:none]"
        >
          {tabs.map((one) => (
            <TabButton
              key={one.key}
              open={one}
              isShown={one.key === shownKey}
              forwards={forwards}
            />
          ))}
        </ul>
        {shownKey && (
          <IconButton
            icon={isTall ? Minimize2 : Maximize2}
            label={isTall ? 'Restore the dock' : 'Enlarge the dock'}
            onClick={() => {
              setIsTall(!isTall);
              show(current.tab);
            }}
          />
        )}
        <IconButton
          icon={shownKey ? ChevronDown : ChevronUp}
          label={shownKey ? 'Fold the dock' : 'Unfold the dock'}
          onClick={shownKey ? fold : () => show(current.tab)}
        />
      </div>
      {opened.map((one) => (
        <Panel key={one.key} open={one} isShown={one.key === shownKey} />
      ))}
    </section>
  );
}

function focusPage(): void {
  const grid = document.querySelector<HTMLElement>('main [role=grid]');
  if (grid) grid.focus();
  else if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

interface TabViewProps {
  open: OpenTab;
  isShown: boolean;
}

function TabButton({
  open: { key, tab, hasEnded },
  isShown,
  forwards,
}: TabViewProps & { forwards: number }) {
  const { show, close } = useDock();
  const { icon: Icon, title, cluster } = lookOf(tab);
  const count = tab.type === 'forwards' ? forwards : 0;
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (!isShown) return undefined;
    const observer = new ResizeObserver(() =>
      item.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' }),
    );
    observer.observe(item.current!.parentElement!);
    return () => observer.disconnect();
  }, [isShown]);
  function closeTab() {
    close(key);
    focusPage();
  }
  return (
    <li
      ref={item}
      className={clsx(
        'flex max-w-72 shrink-0 items-center border-r pr-1',
        isShown ? 'bg-canvas shadow-[inset_0_2px_var(--accent)]' : 'text-muted hover:text-ink',
      )}
    >
      <button
        type="button"
        aria-current={isShown}
        title={cluster ? `${title} in ${cluster}` : title}
        onClick={() => show(tab)}
        className="flex h-full min-w-0 items-center gap-2 pr-1 pl-3 font-medium"
      >
        <Icon />
        {cluster && <ClusterMark name={cluster} />}
        <span className="truncate">{title}</span>
        {hasEnded && <span className="text-xs font-normal text-muted">ended</span>}
        {count > 0 && (
          <span className="pr-2 text-xs font-normal text-faint tabular-nums">{count}</span>
        )}
      </button>
      {count === 0 && (
        <IconButton
          icon={X}
          label={`Close ${title}`}
          onClickCapture={ignoreRepeatedClick}
          onClick={closeTab}
        />
      )}
    </li>
  );
}

function Panel({ open: { tab, visits }, isShown }: TabViewProps) {
  const panel = useRef<HTMLDivElement>(null);
  // Keys that are typed while a tab loads must not act on the page as shortcuts.
  useEffect(() => {
    if (!panel.current?.contains(document.activeElement)) panel.current?.focus();
  }, [visits]);
  return (
    <div
      ref={panel}
      role="group"
      aria-label={lookOf(tab).title}
      tabIndex={-1}
      data-takes-keys
      className={clsx(
        '@container min-h-0 flex-1 flex-col outline-none',
        isShown ? 'flex' : 'hidden',
      )}
    >
      <Suspense fallback={<Loading title="Loading" />}>
        {contentOf(tab, { visits, isShown })}
      </Suspense>
    </div>
  );
}

function contentOf(tab: Tab, state: { visits: number; isShown: boolean }): ReactNode {
  switch (tab.type) {
    case 'terminal':
      return <TerminalPanel tab={tab} {...state} />;
    case 'files':
      return <FilesPanel tab={tab} {...state} />;
    case 'command':
      return <CommandPanel tab={tab} {...state} />;
    case 'forwards':
      return <ForwardsPanel tab={tab} {...state} />;
  }
}
