import { yaml } from '@codemirror/lang-yaml';
import { foldGutter, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { search, searchKeymap } from '@codemirror/search';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { type ReactNode, useEffect, useRef } from 'react';
import { lineChanges } from './line-changes';

const THEME = EditorView.theme({
  '&': { height: '100%', fontSize: '12px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', lineHeight: '19px' },
  '.cm-content': { padding: '8px 0' },
  '.cm-gutters': { background: 'var(--canvas)', color: 'var(--faint)', border: 'none' },
  '.cm-lineNumbers .cm-gutterElement': { paddingLeft: '12px' },
  '.cm-foldGutter span': { opacity: 0 },
  '.cm-gutters:hover .cm-foldGutter span': { opacity: 1 },
  '.cm-foldPlaceholder': { background: 'var(--hover)', color: 'var(--muted)', border: 'none' },
  '.cm-panels': { background: 'var(--panel)', color: 'var(--ink)', borderColor: 'var(--line)' },
  '.cm-textfield, .cm-button': {
    background: 'var(--canvas)',
    border: '1px solid var(--line)',
    borderRadius: '4px',
    fontSize: '12px',
  },
  '.cm-searchMatch': { background: 'var(--glow)' },
  '.cm-searchMatch-selected': { outline: '1px solid var(--accent)' },
});

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--accent)' },
  { tag: tags.string, color: 'var(--literal)' },
  { tag: [tags.punctuation, tags.comment], color: 'var(--faint)' },
]);

const EXTENSIONS = [
  EditorState.readOnly.of(true),
  EditorView.editable.of(false),
  EditorView.contentAttributes.of({ 'aria-label': 'YAML', tabindex: '0' }),
  lineNumbers(),
  foldGutter(),
  search({ top: true }),
  keymap.of(searchKeymap),
  yaml(),
  syntaxHighlighting(COLOURS),
  THEME,
];

export function YamlView({ text }: { text: string }): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);

  useEffect(() => {
    const created = new EditorView({ parent: parent.current ?? undefined, extensions: EXTENSIONS });
    view.current = created;
    return () => created.destroy();
  }, []);

  useEffect(() => {
    view.current?.dispatch({ changes: lineChanges(view.current.state.doc.toString(), text) });
  }, [text]);

  return <div ref={parent} className="min-h-0 flex-1" />;
}
