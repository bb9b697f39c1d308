import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { CONTROLS } from '@/lib/kube/controls';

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
  // Syntax colours have too little contrast against the diff highlight.
  '.cm-changedText, .cm-changedText *': { color: 'var(--ink)' },
  '.cm-specialChar': { color: 'var(--muted)', outline: '1px solid var(--line-strong)' },
  '.cm-searchMatch': { background: 'var(--glow)' },
  '.cm-searchMatch-selected': { outline: '1px solid var(--accent)' },
});

const COLOURS = HighlightStyle.define([
  { tag: [tags.propertyName, tags.keyword], color: 'var(--accent)' },
  { tag: [tags.string, tags.number], color: 'var(--literal)' },
  { tag: [tags.punctuation, tags.comment], color: 'var(--faint)' },
]);

/** What every CodeMirror view shares. Import it only from a module that loads lazily. */
export const EDITOR_LOOK: Extension = [
  THEME,
  syntaxHighlighting(COLOURS),
  highlightSpecialChars({ addSpecialChars: CONTROLS }),
];
