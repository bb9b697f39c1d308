import { yaml } from '@codemirror/lang-yaml';
import { MergeView } from '@codemirror/merge';
import { EditorState } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import { type ReactNode, useEffect, useRef } from 'react';
import { EDITOR_LOOK } from '@/components/editor/editor-look';

/** Neither side is the wrong one, so both have the same tint. Green and red are kept for health. */
const THEME = EditorView.theme({
  '&.cm-editor .cm-line.cm-changedLine': {
    background: 'var(--accent-soft)',
    boxShadow: 'inset 2px 0 var(--accent)',
  },
  '&.cm-editor .cm-line .cm-changedText': { background: 'var(--glow)' },
  '&.cm-editor .cm-collapsedLines': {
    background: 'var(--panel)',
    color: 'var(--faint)',
    fontFamily: 'var(--font-sans)',
    padding: '2px 8px',
  },
  '.cm-collapsedLines::before, .cm-collapsedLines::after': { display: 'none' },
  '.cm-lineNumbers .cm-gutterElement': { paddingRight: '8px' },
});

const sideOf = (doc: string, label: string) => ({
  doc,
  extensions: [
    EditorState.readOnly.of(true),
    EditorView.editable.of(false),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    lineNumbers(),
    yaml(),
    THEME,
    EDITOR_LOOK,
  ],
});

export default function SideBySide({ left, right }: { left: string; right: string }): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const view = new MergeView({
      parent: parent.current ?? undefined,
      a: sideOf(left, 'Left variant'),
      b: sideOf(right, 'Right variant'),
      gutter: false,
      collapseUnchanged: { margin: 8, minSize: 8 },
      diffConfig: { scanLimit: 5000, timeout: 200 },
    });
    return () => view.destroy();
  }, [left, right]);
  return (
    <div
      ref={parent}
      className="min-h-0 flex-1 overflow-y-auto [&_.cm-mergeViewEditors]:divide-x"
    />
  );
}
