import clsx from 'clsx';
import { Search, X } from 'lucide-react';
import { useId, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { IconButton } from '@/components/ui/button';
import { Kbd } from '@/components/ui/kbd';
import { PathText } from '@/components/ui/path-text';
import type { Column } from '@/lib/api/window';
import type { TableKind } from './keys';
import { accept, isTypingKey, overEnding, slotAt, type Suggestion } from './suggestions';
import { type CommitQuery, useQueryDraft } from './use-query-draft';
import { useSuggestions } from './use-suggestions';

interface Props {
  kind: TableKind;
  columns: Column[];
  q: string;
  /** Where in `q` the server found a mistake. */
  mistakeAt: number | undefined;
  onCommit: CommitQuery;
  /** Called to move the focus on when the user leaves the box with Enter or Escape. */
  onLeave: () => void;
}

export function QueryBox({ kind, columns, q, mistakeAt, onCommit, onLeave }: Props): ReactNode {
  const listId = useId();
  const input = useRef<HTMLInputElement>(null);
  const { text, setText, finish } = useQueryDraft(q, onCommit);
  /** The position to suggest for, or null while the list is closed. */
  const [caret, setCaret] = useState<number | null>(null);
  const [active, setActive] = useState(-1);
  /** The text as the last completion left it. */
  const completed = useRef('');
  const [scrollLeft, setScrollLeft] = useState(0);
  const slot = caret === null ? null : slotAt(text, caret);
  const suggestions = useSuggestions(kind, columns, slot);
  const open = suggestions.length > 0;

  useHotkeys({ filter: () => input.current?.focus() });

  function suggestAt(position: number | null) {
    setCaret(position);
    setActive(-1);
  }

  function edit(next: string, position: number) {
    setText(next, isTypingKey(next, position));
    suggestAt(next[position - 1] === ' ' ? null : position);
  }

  function pick(suggestion: Suggestion) {
    if (!slot) return;
    const next = accept(text, slot, suggestion.text);
    completed.current = next.text;
    flushSync(() => edit(next.text, next.caret));
    input.current?.setSelectionRange(next.caret, next.caret);
  }

  function onType(next: string, position: number) {
    const meant = text === completed.current ? overEnding(text, next) : next;
    completed.current = '';
    edit(meant, position - (next.length - meant.length));
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    const { key, shiftKey, currentTarget, nativeEvent } = event;
    if (nativeEvent.isComposing) return;
    const chosen = suggestions[active];
    const completion = chosen ?? (text === '' ? undefined : suggestions[0]);

    if (key === 'ArrowDown' && !open) suggestAt(currentTarget.selectionStart);
    else if (key === 'ArrowDown') setActive((active + 1) % suggestions.length);
    else if (key === 'ArrowUp' && open) setActive((active > 0 ? active : suggestions.length) - 1);
    else if (key === 'Tab' && !shiftKey && completion) pick(completion);
    else if (key === 'Enter' && chosen) pick(chosen);
    else if (key === 'Escape' && open && text !== '') suggestAt(null);
    else if (key === 'Enter' || key === 'Escape') {
      currentTarget.blur();
      onLeave();
    } else {
      if (['ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(key)) suggestAt(null);
      return;
    }
    event.preventDefault();
  }

  const showsMistake = mistakeAt !== undefined && text.trim() === q.trim();
  return (
    <div className="relative flex h-8 min-w-40 flex-1 items-center gap-2 rounded-md border pr-0.5 pl-2.5 focus-within:border-accent max-sm:order-last max-sm:basis-full">
      <Search className="text-faint" />
      <div className="relative min-w-0 flex-1 overflow-hidden font-mono text-xs leading-7">
        <input
          ref={input}
          role="combobox"
          aria-label="Query"
          aria-autocomplete="list"
          aria-expanded={open}
          aria-controls={open ? listId : undefined}
          aria-activedescendant={suggestions[active] ? `${listId}-${active}` : undefined}
          aria-invalid={showsMistake}
          placeholder="Filter by name, label, column or .field"
          spellCheck={false}
          autoComplete="off"
          value={text}
          onChange={({ target }) => onType(target.value, target.selectionStart ?? 0)}
          onFocus={() => suggestAt(text === '' ? 0 : null)}
          onBlur={() => {
            suggestAt(null);
            finish();
          }}
          onScroll={({ currentTarget }) => setScrollLeft(currentTarget.scrollLeft)}
          onKeyDown={onKeyDown}
          className="block w-full text-ellipsis outline-none placeholder:font-sans placeholder:text-sm"
        />
        {showsMistake && (
          <Underline text={text} at={text.indexOf(q.trim()) + mistakeAt} shift={scrollLeft} />
        )}
      </div>
      {caret !== null && text.trim() !== q.trim() && isTypingKey(text, caret) && (
        <span className="flex shrink-0 items-center gap-1.5 text-xs text-faint max-sm:hidden">
          <Kbd>Enter</Kbd> applies
        </span>
      )}
      {text === '' ? (
        <span className="flex pr-1">
          <Kbd>/</Kbd>
        </span>
      ) : (
        <IconButton icon={X} label="Clear the query" onClick={() => setText('')} />
      )}
      {open && (
        <SuggestionList id={listId} suggestions={suggestions} active={active} onPick={pick} />
      )}
    </div>
  );
}

/** An invisible copy of the text that lies over the input and marks the word at fault. */
function Underline({ text, at, shift }: { text: string; at: number; shift: number }) {
  const word = /^[^\s:<>=]+|^\S/.exec(text.slice(at))?.[0] ?? '\u00a0';
  return (
    <div
      aria-hidden
      style={{ left: -shift }}
      className="pointer-events-none absolute top-0 whitespace-pre"
    >
      <span className="invisible">{text.slice(0, at)}</span>
      <mark className="rounded-xs bg-accent/15 text-transparent underline decoration-accent decoration-wavy underline-offset-4">
        {word}
      </mark>
    </div>
  );
}

interface SuggestionListProps {
  id: string;
  suggestions: Suggestion[];
  active: number;
  onPick: (suggestion: Suggestion) => void;
}

const reveal = (option: HTMLElement | null) => option?.scrollIntoView({ block: 'nearest' });

function SuggestionList({ id, suggestions, active, onPick }: SuggestionListProps): ReactNode {
  const arePaths = suggestions.every(({ description }) => description !== undefined);
  const { description } = suggestions[active] ?? suggestions[0] ?? {};
  return (
    <div
      // The focus stays in the input.
      onMouseDown={(event) => event.preventDefault()}
      className={clsx(
        'floating absolute top-full left-0 mt-1 max-w-full overflow-hidden',
        arePaths ? 'w-[42rem]' : 'w-[28rem]',
      )}
    >
      <ul id={id} role="listbox" aria-label="Suggestions" className="max-h-80 overflow-auto p-1">
        {suggestions.map((suggestion, index) => (
          <li
            key={suggestion.label}
            id={`${id}-${index}`}
            ref={index === active ? reveal : undefined}
            role="option"
            aria-selected={index === active}
            onClick={() => onPick(suggestion)}
            className="menu-item max-h-7 hover:bg-hover"
          >
            <span className="min-w-0 flex-1 truncate font-mono text-xs">
              {arePaths ? <PathText path={suggestion.label} /> : suggestion.label}
            </span>
            <span className="max-w-[55%] truncate text-xs text-faint">{suggestion.detail}</span>
          </li>
        ))}
      </ul>
      {description && <p className="border-t px-3 py-1.5 text-xs text-muted">{description}</p>}
      <p className="border-t px-3 py-1.5 text-xs text-faint">
        Tab completes ·{' '}
        {arePaths
          ? 'A few letters find a field at any depth'
          : 'a* is a wildcard · a,b is either · -a is not'}
      </p>
    </div>
  );
}
