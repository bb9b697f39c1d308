import { acceptCompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching, indentOnInput } from '@codemirror/language';
import { search, searchKeymap } from '@codemirror/search';
import type { Extension } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { EDITOR_LOOK } from './editor-look';

const THEME = EditorView.theme({
  '.cm-content': { caretColor: 'var(--ink)' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '36px', paddingRight: '8px' },
  '&.cm-focused .cm-matchingBracket': { background: 'var(--glow)' },
  '.cm-placeholder': { color: 'var(--faint)' },
  '.cm-tooltip': {
    background: 'var(--raised)',
    border: '1px solid var(--line)',
    borderRadius: '8px',
    boxShadow: 'var(--shadow)',
    overflow: 'hidden',
  },
  '.cm-tooltip.cm-tooltip-autocomplete > ul': {
    fontFamily: 'var(--font-mono)',
    maxHeight: '16rem',
    padding: '4px',
  },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li': {
    borderRadius: '4px',
    display: 'flex',
    gap: '24px',
    justifyContent: 'space-between',
    padding: '4px 8px',
  },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]': {
    background: 'var(--accent-soft)',
    color: 'var(--ink)',
  },
  '.cm-completionMatchedText': { color: 'var(--accent)', textDecoration: 'none' },
  '.cm-completionDetail': { color: 'var(--muted)', fontStyle: 'normal' },
  '[data-problem]': { background: 'var(--bad-soft)', boxShadow: 'inset 2px 0 var(--bad-fill)' },
  '[data-problem]::after': {
    content: 'attr(data-problem)',
    color: 'var(--bad)',
    fontFamily: 'var(--font-sans)',
    lineHeight: 1,
    marginLeft: '24px',
  },
});

/**
 * The extensions that every editor has. Tab does not indent, so it can always move the focus out.
 */
export const EDITING: Extension = [
  lineNumbers(),
  history(),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  search({ top: true }),
  EditorView.lineWrapping,
  keymap.of([
    { key: 'Tab', run: acceptCompletion },
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
  ]),
  THEME,
  EDITOR_LOOK,
];
