import { closeCompletion } from '@codemirror/autocomplete';
import { closeSearchPanel } from '@codemirror/search';
import { Annotation, type Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { type RefObject, useEffect, useEffectEvent, useRef } from 'react';
import { EDITING } from './editing';

export interface EditorProps {
  label: string;
  text: string;
  onChange: (text: string) => void;
}

const fromOutside = Annotation.define<true>();

/**
 * Creates an editor in `parent` and keeps it in sync with `text`. The label and the extensions are
 * read once.
 */
export function useEditor(
  parent: RefObject<HTMLElement | null>,
  { label, text, onChange }: EditorProps,
  extensions: () => Extension,
): RefObject<EditorView | null> {
  const view = useRef<EditorView>(null);
  const report = useEffectEvent(onChange);
  const create = useEffectEvent(
    () =>
      new EditorView({
        parent: parent.current ?? undefined,
        doc: text,
        extensions: [
          extensions(),
          EDITING,
          EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
          EditorView.updateListener.of(({ docChanged, transactions, state }) => {
            const isTyped = !transactions.some((one) => one.annotation(fromOutside));
            if (docChanged && isTyped) report(state.doc.toString());
          }),
        ],
      }),
  );

  useEffect(() => {
    const created = create();
    view.current = created;
    // A dialog gets Escape on the document before the editor does, and would close instead of the
    // panel.
    const closePanel = (event: KeyboardEvent): void => {
      const isOurs = event.key === 'Escape' && created.dom.contains(event.target as Node);
      if (isOurs && (closeCompletion(created) || closeSearchPanel(created))) event.preventDefault();
    };
    window.addEventListener('keydown', closePanel, true);
    return () => {
      window.removeEventListener('keydown', closePanel, true);
      created.destroy();
    };
  }, []);

  useEffect(() => {
    const { doc } = view.current?.state ?? {};
    if (!doc || doc.toString() === text) return;
    const changes = { from: 0, to: doc.length, insert: text };
    view.current?.dispatch({ changes, annotations: fromOutside.of(true) });
  }, [text]);

  return view;
}
