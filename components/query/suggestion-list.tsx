import type { ReactNode } from 'react';
import type { Suggestion } from './suggestions';

interface Props {
  id: string;
  suggestions: Suggestion[];
  active: number;
  onPick: (suggestion: Suggestion) => void;
}

const reveal = (option: HTMLElement | null) => option?.scrollIntoView({ block: 'nearest' });

export function SuggestionList({ id, suggestions, active, onPick }: Props): ReactNode {
  return (
    <div
      // The focus stays in the input.
      onMouseDown={(event) => event.preventDefault()}
      className="floating absolute top-full left-0 mt-1 w-[26rem] max-w-full overflow-hidden"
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
            <span className="flex-1 truncate font-mono text-xs">{suggestion.label}</span>
            <span className="text-xs text-faint">{suggestion.detail}</span>
          </li>
        ))}
      </ul>
      <p className="border-t px-3 py-1.5 text-xs text-faint">
        Tab completes · a* is a wildcard · a,b is either · -a is not
      </p>
    </div>
  );
}
