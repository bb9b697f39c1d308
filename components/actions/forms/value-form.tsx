import { EditorState } from '@codemirror/state';
import { highlightSpecialChars } from '@codemirror/view';
import { FileLock, KeyRound, OctagonAlert } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { postJson } from '@/components/data/http';
import { useEditor } from '@/components/editor/use-editor';
import { useLeavePrompt } from '@/components/hooks/use-leave-prompt';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { messageOf } from '@/lib/api/errors';
import type { ActionTarget, RevealedValue } from '@/lib/api/features/actions';
import { isRecord, textAt, type KubeObject } from '@/lib/kube/object';
import { NoChoices } from './choice-form';
import type { DraftFormProps } from './edit-form';
import { SetupFooter } from './parameter-forms';
import { useObjects } from './use-objects';

async function readValue(
  target: ActionTarget,
  object: KubeObject,
  key: string,
  signal: AbortSignal,
): Promise<RevealedValue> {
  if (target.kind !== 'secrets') return { value: textAt(object, 'data', key), isBinary: false };
  const { cluster, namespace, name } = target;
  const answer = await postJson('/api/secrets/reveal', { cluster, namespace, name, key }, signal);
  return (await answer.json()) as RevealedValue;
}

/** Edits one value of a ConfigMap or a Secret as plain text. The draft is never stored. */
export default function ValueForm(
  props: DraftFormProps & { valueKey: string | undefined },
): ReactNode {
  const { objects, error } = useObjects(props.targets);
  const [chosen, setChosen] = useState(props.valueKey);
  const [hasDraft, setHasDraft] = useState(false);
  const object = objects?.[0];
  const keys = Object.keys(isRecord(object?.data) ? object.data : {});
  if (!object || keys.length === 0)
    return <NoChoices problem={object ? 'It has no value that is text.' : error?.message} />;

  const target = { ...props.targets[0]!, uid: props.targets[0]!.uid ?? object.metadata.uid };
  // A Secret's value is revealed, so none is opened that the user did not ask for.
  const key = chosen ?? (target.kind === 'secrets' && keys.length > 1 ? '' : keys[0]!);
  function onDraft(isChanged: boolean) {
    setHasDraft(isChanged);
    props.onDraft(isChanged);
  }
  return (
    <>
      <label className="flex shrink-0 items-center gap-3 border-b px-4 py-2 font-medium">
        Key
        <select
          autoFocus={!key}
          value={key}
          disabled={hasDraft}
          onChange={(event) => setChosen(event.target.value)}
          className="field font-mono text-xs font-normal"
        >
          {!key && <option value="">Choose a key</option>}
          {keys.map((one) => (
            <option key={one}>{one}</option>
          ))}
        </select>
      </label>
      {key ? (
        <Value
          key={key}
          {...props}
          targets={[target]}
          object={object}
          valueKey={key}
          onDraft={onDraft}
        />
      ) : (
        <StateMessage icon={KeyRound} title="Choose a key">
          Its value is read from the cluster, and the audit log records that.
        </StateMessage>
      )}
    </>
  );
}

type ValueProps = DraftFormProps & { valueKey: string };

function Value({ object, ...props }: ValueProps & { object: KubeObject }): ReactNode {
  const { targets, valueKey } = props;
  // Not a query, whose cache would keep a Secret's value.
  const [read, setRead] = useState<RevealedValue>();
  const [failure, setFailure] = useState('');
  const load = useEffectEvent((signal: AbortSignal) =>
    readValue(targets[0]!, object, valueKey, signal),
  );
  useEffect(() => {
    const reading = new AbortController();
    load(reading.signal).then(setRead, (error: unknown) => {
      if (!reading.signal.aborted) setFailure(messageOf(error));
    });
    return () => reading.abort();
  }, []);

  if (failure) {
    return (
      <StateMessage icon={OctagonAlert} title={`${valueKey} cannot be read`}>
        {failure}
      </StateMessage>
    );
  }
  if (!read) return <Loading title={`Loading ${valueKey}`} />;
  if (!read.isBinary) return <Editor {...props} base={read.value} />;
  return (
    <StateMessage icon={FileLock} title={`${valueKey} is binary`}>
      To replace it, use Edit YAML and write the new value in base64.
    </StateMessage>
  );
}

/**
 * A text whose lines all end in CRLF is edited without the CRs, and gets them back. In any other, a CR
 * is a character that is shown and kept.
 */
function Editor({
  base,
  valueKey,
  flow,
  targets,
  isSaved,
  onDraft,
  onClose,
}: ValueProps & { base: string }): ReactNode {
  const isCrlf = base.includes('\r\n') && !/(?<!\r)\n|\r\r\n/.test(base);
  const [text, setText] = useState(isCrlf ? base.replaceAll('\r\n', '\n') : base);
  const valueOf = (edited: string) => (isCrlf ? edited.replace(/\r?\n/g, '\r\n') : edited);
  const value = valueOf(text);
  useLeavePrompt(value !== base && !isSaved);

  const parent = useRef<HTMLDivElement>(null);
  function onChange(edited: string) {
    setText(edited);
    onDraft(valueOf(edited) !== base);
  }
  const view = useEditor(parent, { label: 'Value', text, onChange }, () => [
    EditorState.lineSeparator.of('\n'),
    highlightSpecialChars(),
  ]);
  const isShown = flow.phase === 'setup';
  useEffect(() => {
    if (isShown) view.current?.focus();
  }, [view, isShown]);

  return (
    <>
      <div ref={parent} className="min-h-0 flex-1" />
      <p className="shrink-0 border-t bg-panel px-4 py-1 text-xs text-muted">
        {isCrlf && 'Lines end in CRLF. '}
        {value.endsWith('\n')
          ? 'The value ends with a newline.'
          : 'The value has no newline at its end.'}
      </p>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          flow.check({ type: 'set-value', key: valueKey, value, base }, targets);
        }}
      >
        <SetupFooter flow={flow} onClose={onClose} />
      </form>
    </>
  );
}
