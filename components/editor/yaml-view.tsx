import { yaml } from '@codemirror/lang-yaml';
import { foldGutter } from '@codemirror/language';
import { search, searchKeymap } from '@codemirror/search';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import { EDITOR_LOOK } from './editor-look';
import { lineChanges } from './line-changes';
import { type LineChoice, lineChoice, markLine } from './line-choice';

const EXTENSIONS = [
  EditorState.readOnly.of(true),
  EditorView.editable.of(false),
  EditorView.contentAttributes.of({ 'aria-label': 'YAML', tabindex: '0' }),
  lineNumbers(),
  foldGutter(),
  search({ top: true }),
  keymap.of(searchKeymap),
  yaml(),
  EDITOR_LOOK,
];

export function YamlView({ text, choice }: { text: string; choice?: LineChoice }): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const currentChoice = useEffectEvent(() => choice);

  useEffect(() => {
    const extensions = [EXTENSIONS, lineChoice(() => currentChoice())];
    const created = new EditorView({ parent: parent.current ?? undefined, extensions });
    view.current = created;
    return () => created.destroy();
  }, []);

  useEffect(() => {
    view.current?.dispatch({ changes: lineChanges(view.current.state.doc.toString(), text) });
  }, [text]);

  const line = choice?.line;
  useEffect(() => {
    view.current?.dispatch({ effects: markLine.of(line) });
  }, [text, line]);

  useEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || line === undefined || line > doc.lines || !view.current?.hasFocus) return;
    view.current.dispatch({ effects: EditorView.scrollIntoView(doc.line(line).from) });
  }, [line]);

  return <div ref={parent} className="min-h-0 flex-1" />;
}
