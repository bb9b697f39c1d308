import { yaml } from '@codemirror/lang-yaml';
import { placeholder } from '@codemirror/view';
import { type ReactNode, useRef } from 'react';
import { type EditorProps, useEditor } from './use-editor';

export default function YamlEditor(props: EditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  useEditor(parent, props, () => [yaml(), placeholder('Paste YAML or JSON')]);
  return <div ref={parent} className="min-h-0 flex-1" />;
}
