import { useEffect, useEffectEvent, useState, type RefObject } from 'react';
import { urlOf } from '@/components/data/http';
import { ContainerSocket } from '@/components/data/socket';
import type { TerminalRequest } from '@/lib/api/features/terminals';
import type { OpenMessage } from '@/lib/api/sockets';
import { createScreen, type Screen } from './screen';

export type Attempt = Partial<Omit<TerminalRequest, 'columns' | 'rows'>>;

export type TerminalState = { opened?: OpenMessage } & (
  | { phase: 'connecting'; message: string }
  | { phase: 'open' }
  | { phase: 'ended'; exitCode: number | null }
  | { phase: 'failed'; error: Error }
);

const CONNECTING: TerminalState = { phase: 'connecting', message: 'Connecting' };

/** Leaves a full-screen program's modes, which it had no chance to: its screen, colours, cursor and mouse. */
const RESTORE_MODES = '\x1b[?1047l\x1b[!p\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?2004l';

export function useScreen(
  parent: RefObject<HTMLElement | null>,
  onFind: () => void,
): Screen | undefined {
  const [screen, setScreen] = useState<Screen>();
  const find = useEffectEvent(onFind);
  useEffect(() => {
    const lifetime = new AbortController();
    createScreen(parent.current!, () => find(), lifetime.signal).then(
      setScreen,
      (error: unknown) => {
        if (!lifetime.signal.aborted) throw error;
      },
    );
    return () => lifetime.abort();
  }, [parent]);
  return screen;
}

/** Connects the screen for as long as it is mounted. A new attempt connects again, below the old output. */
export function useTerminal(
  screen: Screen | undefined,
  attempt: Attempt | undefined,
): TerminalState {
  const [known, setKnown] = useState<{ attempt: Attempt; state: TerminalState }>();
  useEffect(() => {
    if (!screen || !attempt) return undefined;
    const lifetime = new AbortController();
    connect(screen, attempt, (state) => setKnown({ attempt, state }), lifetime.signal);
    return () => lifetime.abort();
  }, [screen, attempt]);
  return known && known.attempt === attempt ? known.state : CONNECTING;
}

function connect(
  { terminal }: Screen,
  attempt: Attempt,
  report: (state: TerminalState) => void,
  signal: AbortSignal,
): void {
  const sizeOf = () => ({ columns: terminal.cols, rows: terminal.rows });
  let opened: OpenMessage | undefined;
  const socket = new ContainerSocket(
    urlOf('/api/terminal', { ...attempt, ...sizeOf() }),
    {
      onProgress: (message) => report({ phase: 'connecting', message }),
      onOpen(message) {
        opened = message;
        terminal.options.convertEol = !message.hasTty;
        socket.resize(sizeOf());
        report({ phase: 'open', opened });
      },
      onBytes: (bytes, done) => terminal.write(bytes, done),
    },
    signal,
  );
  const encoder = new TextEncoder();
  function type(text: string): void {
    // Without a terminal in the container, nothing there turns Enter into a newline or echoes.
    const isPlain = opened?.hasTty === false;
    const sent = isPlain ? text.replaceAll('\r', '\n') : text;
    if (isPlain && opened?.takesInput) terminal.write(sent);
    socket.write(encoder.encode(sent));
  }
  const listeners = [
    terminal.onData(type),
    terminal.onBinary((text) => socket.write(Uint8Array.from(text, (byte) => byte.charCodeAt(0)))),
    terminal.onResize(() => socket.resize(sizeOf())),
  ];
  function end(state: TerminalState): void {
    for (const listener of listeners) listener.dispose();
    if (signal.aborted) return;
    if (opened) terminal.write(`${RESTORE_MODES}\r\n`);
    report({ ...state, opened });
  }
  socket.ended.then(
    ({ exitCode }) => end({ phase: 'ended', exitCode }),
    (error: Error) => end({ phase: 'failed', error }),
  );
}
