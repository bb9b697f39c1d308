import { StateEffect, StateField, type Text } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, WidgetType } from '@codemirror/view';
import type { ScriptProblem } from '@/lib/api/operations';

class Message extends WidgetType {
  constructor(private readonly text: string) {
    super();
  }

  override eq(other: Message): boolean {
    return other.text === this.text;
  }

  toDOM(): HTMLElement {
    const element = document.createElement('div');
    element.className = 'cm-problem';
    element.textContent = this.text;
    return element;
  }
}

function marksOf(problem: ScriptProblem | null, text: Text): DecorationSet {
  if (!problem?.line) return Decoration.none;
  const { from, to } = text.line(Math.min(Math.max(1, problem.line), text.lines));
  return Decoration.set([
    Decoration.line({ class: 'cm-problemLine' }).range(from),
    Decoration.widget({ widget: new Message(problem.message), block: true, side: 1 }).range(to),
  ]);
}

export const showProblem = StateEffect.define<ScriptProblem | null>();

/** Marks a line and says what is wrong right under it. Any edit takes the mark away. */
export const problemLine = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    const shown = effects.find((effect) => effect.is(showProblem));
    if (shown) return marksOf(shown.value, newDoc);
    return docChanged ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});
