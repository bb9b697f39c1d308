import { autocompletion } from '@codemirror/autocomplete';
import { StreamLanguage } from '@codemirror/language';
import { lua } from '@codemirror/legacy-modes/mode/lua';
import { type ReactNode, useEffect, useRef } from 'react';
import { problemLine, showProblem } from '@/components/editor/problem-line';
import { type EditorProps, useEditor } from '@/components/editor/use-editor';
import type { ScriptProblem } from '@/lib/api/features/interpreter-operations';
import { completeLua } from './lua-completion';
import type { Call } from './lua-fields';

const LUA = StreamLanguage.define(lua);

interface Props extends EditorProps {
  problem: ScriptProblem | undefined;
  /** Called only when there is something to complete. */
  getCall: () => Call;
}

export default function LuaEditor({ problem, getCall, ...editor }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const latestCall = useRef(getCall);
  useEffect(() => {
    latestCall.current = getCall;
  });

  const view = useEditor(parent, editor, () => [
    LUA,
    problemLine,
    autocompletion({
      icons: false,
      override: [(context) => completeLua(context, latestCall.current())],
    }),
  ]);

  useEffect(() => {
    view.current?.dispatch({ effects: showProblem.of(problem ?? null) });
  }, [view, problem, editor.text]);

  return <div ref={parent} className="min-h-0 flex-1" />;
}
