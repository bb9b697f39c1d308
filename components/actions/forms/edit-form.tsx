import { yaml } from '@codemirror/lang-yaml';
import { useQuery } from '@tanstack/react-query';
import { EyeOff, Layers, OctagonAlert } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { draftKeyOf, type EditDraft, useEditDraft } from '@/components/actions/use-edit-draft';
import { postJson } from '@/components/data/http';
import { markMistake, problemLine } from '@/components/editor/problem-line';
import { useEditor } from '@/components/editor/use-editor';
import { useLeavePrompt } from '@/components/hooks/use-leave-prompt';
import { countOf } from '@/components/ui/format';
import { Notice, RestoredNotice } from '@/components/ui/notice';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { isApiError } from '@/lib/api/errors';
import type { ActionPreview, ActionTarget } from '@/lib/api/features/actions';
import { holdsSecret } from '@/lib/kube/secrets/secret';
import { isSecretManifest } from '@/lib/kube/secrets/secret-manifest';
import { EMPTY_VALUE, readEdit, withoutServerFields } from '@/lib/yaml/draft';
import { toYaml } from '@/lib/yaml/writer';
import { type FormProps, SetupFooter } from './parameter-forms';
import { readObject } from './use-objects';

export interface DraftFormProps extends FormProps {
  isSaved: boolean;
  /** Called with whether the draft has unsaved changes. */
  onDraft: (hasDraft: boolean) => void;
}

/** The object as it was when the edit began. */
interface Original {
  text: string;
  hasSecret: boolean;
  /** Includes the object's uid and the fingerprints of its hidden values. */
  target: ActionTarget;
}

async function readOriginal(given: ActionTarget, signal: AbortSignal): Promise<Original> {
  const object = await readObject(given, signal);
  const text = toYaml(withoutServerFields(object));
  const target = { ...given, uid: given.uid ?? object.metadata.uid };
  if (!holdsSecret(object)) return { text, target, hasSecret: false };
  // A dry run of an unchanged draft returns the fingerprints, and sends the cluster no write.
  const request = { action: { type: 'edit', base: text, draft: text }, targets: [target] };
  const response = await postJson('/api/actions/preview', request, signal);
  const { items } = (await response.json()) as ActionPreview;
  return { text, target: items[0]!.target, hasSecret: true };
}

/** Edits the first target. It is read once, so that updates do not change the text being edited. */
export default function EditForm(props: DraftFormProps): ReactNode {
  const { name } = props.targets[0]!;
  const { data, error } = useQuery({
    queryKey: ['edit', useId()],
    queryFn: ({ signal }) => readOriginal(props.targets[0]!, signal),
    staleTime: 'static',
    gcTime: 0,
  });
  if (data) return <Editor {...props} original={data} />;
  if (!error) return <Loading title={`Loading ${name}`} />;
  return (
    <StateMessage icon={OctagonAlert} title={`${name} cannot be edited`}>
      {error.message}
    </StateMessage>
  );
}

function Editor(props: DraftFormProps & { original: Original }): ReactNode {
  const { original, flow, targets, isSaved, onDraft, onClose } = props;
  const first = targets[0]!;
  const untouched = { base: original.text, draft: original.text };
  const [stored, store] = useEditDraft(draftKeyOf(first));
  const [isRestored, setIsRestored] = useState(stored !== undefined);
  const [{ base, draft }, setEdit] = useState<EditDraft>(stored ?? untouched);
  const [inputError, setInputError] = useState<Error>();
  const mayStore = (text: string) => !original.hasSecret && !isSecretManifest(text);
  const isChanged = draft !== base;
  // A Secret's draft is never stored, and another tab may replace or discard any other.
  useLeavePrompt(isChanged && !isSaved && stored?.draft !== draft);
  useEffect(() => onDraft(isChanged), [onDraft, isChanged]);

  function change(next: EditDraft) {
    setEdit(next);
    setInputError(undefined);
    store(next.draft !== next.base && mayStore(next.draft) ? next : undefined);
  }
  function startOver() {
    change(untouched);
    setIsRestored(false);
  }

  const parent = useRef<HTMLDivElement>(null);
  const onChange = (text: string) => change({ base, draft: text });
  const view = useEditor(parent, { label: 'Draft', text: draft, onChange }, () => [
    yaml(),
    problemLine,
  ]);
  const isShown = flow.phase === 'setup';
  useEffect(() => {
    if (isShown) view.current?.focus();
  }, [view, isShown]);

  function submit() {
    try {
      readEdit({ base, draft });
      flow.check({ type: 'edit', base, draft }, targets.with(0, original.target));
    } catch (error) {
      setInputError(error as Error);
      if (view.current && isApiError(error)) markMistake(view.current, error.detail);
    }
  }

  return (
    <>
      {isRestored && <RestoredNotice onStartOver={startOver} />}
      {targets.length > 1 && (
        <Notice icon={Layers}>
          This is {first.name} in {first.cluster}. The fields that you change are changed in all{' '}
          {countOf(targets.length, 'object')}, and the rest of each stays as it is.
        </Notice>
      )}
      {original.hasSecret && (
        <Notice icon={EyeOff}>
          A value that you leave blank is kept, even if you rename its key. Write a new one in
          base64 under data, or as plain text under stringData. {EMPTY_VALUE} makes one empty.
        </Notice>
      )}
      <div ref={parent} className="min-h-0 flex-1" />
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit();
        }}
      >
        <SetupFooter flow={flow} inputError={inputError} onClose={onClose} />
      </form>
    </>
  );
}
