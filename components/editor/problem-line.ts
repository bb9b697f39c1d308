import { StateEffect, StateField, type Text } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';
import type { ErrorDetail } from '@/lib/api/errors';
import type { ScriptProblem } from '@/lib/api/features/interpreter-operations';

/** The inline message is cut to this length. The result pane shows all of it. */
const MESSAGE_LENGTH = 160;

function marksOf(problem: ScriptProblem | null, text: Text): DecorationSet {
  if (!problem?.line) return Decoration.none;
  const { from } = text.line(Math.min(Math.max(1, problem.line), text.lines));
  const attributes = { 'data-problem': problem.message.slice(0, MESSAGE_LENGTH) };
  return Decoration.set(Decoration.line({ attributes }).range(from));
}

export const showProblem = StateEffect.define<ScriptProblem | null>();

/** Marks a line and says at its end what is wrong. Any edit takes the mark away. */
export const problemLine = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    const shown = effects.find((effect) => effect.is(showProblem));
    if (shown) return marksOf(shown.value, newDoc);
    return docChanged ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Marks the line that an error names, if it names one, and scrolls to it. */
export function markMistake(view: EditorView, { line: number, problem }: ErrorDetail): void {
  if (!number) return;
  const line = Math.min(number, view.state.doc.lines);
  const shown = EditorView.scrollIntoView(view.state.doc.line(line).from, { y: 'center' });
  view.dispatch({ effects: [showProblem.of({ line, message: `${problem}.` }), shown] });
}
