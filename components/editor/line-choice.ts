import { type Extension, StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';

/** Lets the user choose a line of a text that cannot be edited, and so has no caret. */
export interface LineChoice {
  /** Counted from 1. */
  line: number | undefined;
  onFocus: () => void;
  onClick: (line: number) => void;
  /** An arrow key was pressed. `top` is the first line in view. */
  onStep: (step: 1 | -1, top: number) => void;
}

export const markLine = StateEffect.define<number | undefined>();

const MARK = Decoration.line({ class: 'cm-chosenLine' });

const marked = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const effect = effects.find((one) => one.is(markLine));
    if (!effect) return marks.map(changes);
    const line = effect.value as number | undefined;
    if (line === undefined || line > newDoc.lines) return Decoration.none;
    return Decoration.set(MARK.range(newDoc.line(line).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

const LOOK = EditorView.theme({
  '.cm-chosenLine': { background: 'var(--accent-soft)', boxShadow: 'inset 2px 0 var(--accent)' },
});

function lineAtHeight(view: EditorView, clientY: number): number {
  return view.state.doc.lineAt(view.lineBlockAtHeight(clientY - view.documentTop).from).number;
}

export function lineChoice(current: () => LineChoice | undefined): Extension {
  const handlers = EditorView.domEventHandlers({
    focus: () => current()?.onFocus(),
    click: ({ clientY }, view) => current()?.onClick(lineAtHeight(view, clientY)),
    keydown({ key, shiftKey, ctrlKey, metaKey, altKey }, view) {
      const choice = current();
      const step = key === 'ArrowDown' ? 1 : key === 'ArrowUp' && -1;
      if (!choice || !step || shiftKey || ctrlKey || metaKey || altKey) return false;
      choice.onStep(step, lineAtHeight(view, view.scrollDOM.getBoundingClientRect().top));
      return true;
    },
  });
  return [marked, LOOK, handlers];
}
