import { yaml } from '@codemirror/lang-yaml';
import { foldGutter } from '@codemirror/language';
import { search, searchKeymap } from '@codemirror/search';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { type ReactNode, useEffect, useRef } from 'react';
import { EDITOR_LOOK } from './editor-look';
import { lineChanges } from './line-changes';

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
