import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { IconButton } from '@/components/ui/button';
import type { Screen } from './screen';

/** xterm.js takes only opaque colours here. These are readable in both schemes. */
const DECORATIONS = {
  matchBorder: '#7a7fe8',
  matchOverviewRuler: '#7a7fe8',
  activeMatchBackground: '#7a7fe8',
  activeMatchColorOverviewRuler: '#7a7fe8',
};

interface Props {
  screen: Screen;
  /** Rises each time the user asks for the search. */
  requests: number;
  onClose: () => void;
}

/** Finds text in the terminal and its scrollback, from the end upwards. */
export function TerminalSearch({ screen: { search }, requests, onClose }: Props): ReactNode {
  const [text, setText] = useState('');
  const [found, setFound] = useState({ resultIndex: -1, resultCount: 0 });
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.select(), [requests]);
  useEffect(() => {
    const listener = search.onDidChangeResults(setFound);
    return () => {
      listener.dispose();
      search.clearDecorations();
    };
  }, [search]);

  const options = { decorations: DECORATIONS };
  const findEarlier = () => search.findPrevious(text, options);
  const findLater = () => search.findNext(text, options);
  function change(next: string) {
    setText(next);
    search.findPrevious(next, { ...options, incremental: true });
  }
  function onKeyDown({ key, shiftKey }: KeyboardEvent) {
    if (key === 'Escape') onClose();
    if (key === 'Enter') (shiftKey ? findLater : findEarlier)();
  }
  const { resultIndex, resultCount } = found;
  return (
    <div role="search" className="flex items-center gap-1">
      <input
        ref={input}
        aria-label="Find in the terminal"
        placeholder="Find"
        spellCheck={false}
        value={text}
        onChange={({ target }) => change(target.value)}
        onKeyDown={onKeyDown}
        className="field w-44"
      />
      <span role="status" className="min-w-16 text-center text-xs text-muted tabular-nums">
        {text &&
          (resultCount === 0
            ? 'No match'
            : `${resultIndex < 0 ? '?' : resultIndex + 1} of ${resultCount}`)}
      </span>
      <IconButton icon={ChevronUp} label="Earlier match" onClick={findEarlier} />
      <IconButton icon={ChevronDown} label="Later match" onClick={findLater} />
      <IconButton icon={X} label="Close the search" onClick={onClose} />
    </div>
  );
}
