import { Bug, CircleCheck, Info, LoaderCircle, Plus, Search, Unplug } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { detailOf } from '@/components/data/http';
import { DeletionNotice, useDeletion } from '@/components/dock/deleted-pod';
import { ConfirmForm, ContainerChoice, PanelBar } from '@/components/dock/panel-parts';
import { tabKey, type TabProps, type TerminalTab } from '@/components/dock/tabs';
import { useDock } from '@/components/dock/use-dock';
import { useLeavePrompt } from '@/components/hooks/use-leave-prompt';
import { Button, IconButton } from '@/components/ui/button';
import { ignoreRepeatedClick } from '@/components/ui/modal';
import { Notice } from '@/components/ui/notice';
import { ImageForm, useRememberChoices } from './image-form';
import { TerminalSearch } from './terminal-search';
import { useScreen, useTerminal, type Attempt, type TerminalState } from './use-terminal';

export default function TerminalPanel({ tab, visits, isShown }: TabProps<TerminalTab>): ReactNode {
  const { target, mode, container } = tab;
  const { open, setEnded } = useDock();
  const isOnNode = target.kind === 'nodes';
  const first: Attempt = { ...target, mode, container };
  // What creates something in the cluster waits for the user to start it.
  const [attempt, setAttempt] = useState(isOnNode || mode === 'debug' ? undefined : first);
  const [searches, setSearches] = useState(0);
  const parent = useRef<HTMLDivElement>(null);
  const screen = useScreen(parent, () => setSearches(searches + 1));
  const state = useTerminal(screen, attempt);
  const { phase, opened } = state;
  const again = (change: Attempt = {}) => setAttempt({ ...first, ...attempt, ...change });

  const isLive = attempt !== undefined && (phase === 'connecting' || phase === 'open');
  useLeavePrompt(phase === 'open');
  useRememberChoices(phase === 'open' ? attempt : undefined);
  useEffect(() => {
    if (isLive && isShown) screen?.terminal.focus();
  }, [screen, isLive, isShown, visits]);

  const pod = opened && !isOnNode ? { ...target, kind: 'pods', name: opened.pod } : target;
  const deletion = useDeletion(isShown && opened && !isOnNode ? pod : null);
  const isInPod = opened !== undefined && !isOnNode && deletion !== 'deleted';
  function closeSearch() {
    setSearches(0);
    screen?.terminal.focus();
  }
  const openAnother = (name: string | undefined, copy?: string) =>
    open({
      type: 'terminal',
      target: pod,
      mode: mode === 'debug' ? 'shell' : mode,
      container: name,
      copy,
    });
  const creates = isOnNode || (attempt?.mode ?? mode) === 'debug';
  const failure = state.phase === 'failed' ? detailOf(state.error) : {};
  const hasEnded = attempt !== undefined && !isLive && !failure.confirmation;
  useEffect(() => setEnded(tabKey(tab), hasEnded), [setEnded, tab, hasEnded]);
  const offersDebug =
    mode === 'shell' && (failure.reason === 'NoShell' || failure.reason === 'NotRunning');
  const asksForImage = !attempt || (hasEnded && !deletion && (creates || offersDebug));

  return (
    <>
      <PanelBar target={pod}>
        {isInPod && <ContainerChoice {...opened} onChoose={openAnother} />}
        <span className="flex-1" />
        {screen && searches > 0 ? (
          <TerminalSearch screen={screen} requests={searches} onClose={closeSearch} />
        ) : (
          <IconButton icon={Search} label="Find in the terminal" onClick={() => setSearches(1)} />
        )}
        {isInPod && mode !== 'attach' && (
          <IconButton
            icon={Plus}
            label="Another shell in this container"
            onClickCapture={ignoreRepeatedClick}
            onClick={() => openAnother(opened.container, `${Date.now()}`)}
          />
        )}
      </PanelBar>
      {failure.confirmation ? (
        <ConfirmForm
          confirmation={failure.confirmation}
          verb={mode === 'attach' ? 'Attach' : 'Open the shell'}
          onConfirm={(confirmation) => again({ confirmation })}
        />
      ) : deletion ? (
        <DeletionNotice
          deletion={deletion}
          action={
            !isLive &&
            target.kind !== 'pods' && (
              <Button onClick={() => again({ mode })}>Open in another pod</Button>
            )
          }
        />
      ) : (
        attempt && (
          <Status
            state={state}
            mode={mode}
            onAgain={asksForImage && !offersDebug ? undefined : again}
          />
        )
      )}
      {asksForImage && (
        <ImageForm
          cluster={target.cluster}
          isForNode={isOnNode}
          onStart={(choice) => again({ ...choice, mode: isOnNode ? 'shell' : 'debug' })}
        />
      )}
      <div className="min-h-0 flex-1 overflow-hidden py-1.5 pl-4">
        {/* xterm.js's minimum contrast turns reverse video grey, as it starts from the wrong colour. */}
        <div
          ref={parent}
          className="h-full font-mono [&_.xterm-bg-257]:text-canvas! [&_.xterm-viewport]:bg-transparent!"
        />
      </div>
    </>
  );
}

interface StatusProps {
  state: TerminalState;
  mode: TerminalTab['mode'];
  onAgain: (() => void) | undefined;
}

function Status({ state, mode, onAgain }: StatusProps): ReactNode {
  const isOffer = state.phase === 'failed' && detailOf(state.error).reason === 'NoShell';
  const action = onAgain && !isOffer && (
    <Button onClick={() => onAgain()}>{state.opened ? 'Reconnect' : 'Try again'}</Button>
  );
  switch (state.phase) {
    case 'connecting':
      return <Notice icon={LoaderCircle}>{state.message}…</Notice>;
    case 'open':
      if (mode !== 'attach') return null;
      return (
        <Notice icon={Info}>
          This is the container’s main process, from now on.{' '}
          {state.opened?.takesInput
            ? 'It gets what you type, Ctrl+C included.'
            : 'It takes no input.'}{' '}
          Closing the tab leaves it running.
        </Notice>
      );
    case 'ended':
      return (
        <Notice icon={CircleCheck} action={action}>
          {state.exitCode === null
            ? 'The process has ended.'
            : `The shell ended with exit code ${state.exitCode}.`}
        </Notice>
      );
    case 'failed':
      return (
        <Notice
          icon={isOffer ? Bug : Unplug}
          tone={isOffer ? 'accent' : 'warn'}
          role="alert"
          action={action}
        >
          {state.error.message} {isOffer && 'A debug container brings one.'}
        </Notice>
      );
  }
}
