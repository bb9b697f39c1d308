import clsx from 'clsx';
import { type ReactNode, useState } from 'react';
import { countOf } from '@/components/ui/format';

const FOLDED_LINES = 24;

/** Lines have a sign as well as a tint. Green and red are kept for health. */
export function LineDiff({ text, caption }: { text: string; caption?: string }): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const lines = text.split('\n');
  const shown = isOpen || lines.length <= 1.5 * FOLDED_LINES ? lines : lines.slice(0, FOLDED_LINES);
  return (
    <figure aria-label="Diff" className="overflow-hidden rounded-md border text-xs">
      {caption && (
        <figcaption className="border-b bg-panel px-2 py-1 text-muted">{caption}</figcaption>
      )}
      <div className="py-1 font-mono leading-5 whitespace-pre-wrap">
        {shown.map((line, index) => (
          <DiffLine key={index} line={line} />
        ))}
      </div>
      {shown.length < lines.length && (
        <button
          type="button"
          onClick={() => setIsOpen(true)}
          className="w-full border-t bg-panel px-2 py-1 text-left text-muted hover:text-ink"
        >
          Show {countOf(lines.length - shown.length, 'more line')}
        </button>
      )}
    </figure>
  );
}

const SIGNS = {
  '+': { Tag: 'ins', sign: '+', tint: 'bg-accent-soft' },
  '-': { Tag: 'del', sign: '−', tint: 'bg-hover text-muted' },
  '@': { Tag: 'div', sign: '⋮', tint: 'text-faint leading-3' },
  ' ': { Tag: 'div', sign: '', tint: 'text-muted' },
} as const;

function DiffLine({ line }: { line: string }): ReactNode {
  const { Tag, sign, tint } = SIGNS[line[0] as keyof typeof SIGNS] ?? SIGNS[' '];
  return (
    <Tag className={clsx('flex pr-2 no-underline', tint)}>
      <span className="w-6 shrink-0 text-center select-none">{sign}</span>
      <span className="min-w-0">{line === '@@' ? '' : line.slice(1)}</span>
    </Tag>
  );
}
