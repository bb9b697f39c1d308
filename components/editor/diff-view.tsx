import { unifiedMergeView } from '@codemirror/merge';
import { EditorState } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import { type ReactNode, useEffect, useRef } from 'react';
import { EDITOR_LOOK } from './editor-look';

const sign = (content: string) => ({ content, position: 'absolute', left: '6px' });

/** Lines have a sign as well as a tint. Green and red are kept for health. */
const THEME = EditorView.theme({
  '.cm-line, .cm-deletedChunk .cm-deletedLine': { position: 'relative', paddingLeft: '20px' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '36px', paddingRight: '8px' },
  '&.cm-merge-b .cm-changedLine': { background: 'var(--accent-soft)' },
  '&.cm-merge-b .cm-changedLine::before': { ...sign('"+"'), color: 'var(--accent)' },
  '&.cm-merge-b .cm-changedText': { background: 'var(--glow)' },
  '.cm-deletedChunk': { background: 'var(--hover)', color: 'var(--muted)', paddingLeft: 0 },
  '.cm-deletedLine::before': sign('"−"'),
  '&.cm-merge-b .cm-deletedChunk .cm-deletedText': {
    background: 'var(--line)',
    color: 'var(--ink)',
  },
  '&.cm-merge-b .cm-collapsedLines': {
    background: 'var(--panel)',
    color: 'var(--faint)',
    fontFamily: 'var(--font-sans)',
    padding: '2px 20px',
  },
  '.cm-collapsedLines::before, .cm-collapsedLines::after': { display: 'none' },
});

interface Props {
  label: string;
  before: string;
  after: string;
}

export default function DiffView({ label, before, after }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const view = new EditorView({
      parent: parent.current ?? undefined,
      doc: after,
      extensions: [
        EditorState.readOnly.of(true),
        EditorView.editable.of(false),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ 'aria-label': label }),
        lineNumbers(),
        unifiedMergeView({
          original: before,
          gutter: false,
          mergeControls: false,
          collapseUnchanged: { margin: 3, minSize: 6 },
        }),
        THEME,
        EDITOR_LOOK,
      ],
    });
    return () => view.destroy();
  }, [label, before, after]);
  return <div ref={parent} />;
}
