import { CircleAlert, GitCompareArrows } from 'lucide-react';
import { Suspense, useState, type ReactNode } from 'react';
import { useStored } from '@/components/data/use-stored';
import { YamlEditor } from '@/components/editor/lazy';
import { WriteWarning } from '@/components/interpreters/home-notices';
import { Button } from '@/components/ui/button';
import { Segments } from '@/components/ui/inputs/segments';
import { Modal, ModalFooter } from '@/components/ui/modal';
import { Notice, RestoredNotice } from '@/components/ui/notice';
import { Loading } from '@/components/ui/state-message';
import { messageOf } from '@/lib/api/errors';
import type { RegistryInfo, RegistryList } from '@/lib/api/features/registries';
import { textAt } from '@/lib/kube/object';
import { ChangePreview } from './change-preview';
import { ClusterFields } from './cluster-fields';
import {
  inMode,
  lacking,
  manifestOf,
  readStoredDraft,
  withSelectors,
  type Draft,
  type Form,
  type Manifest,
} from './draft';
import { SelectorFields } from './selector-fields';
import { usePreview, useSaveRegistry } from './use-registry-calls';

const MODES = { form: 'Form', yaml: 'YAML' };

interface Props {
  list: RegistryList;
  /** `opened` and `start` are read once, so that only the user changes the draft. */
  opened: RegistryInfo | undefined;
  start: Draft;
  /** Where the browser keeps the draft until it is saved or discarded. */
  draftKey: string;
  onClose: () => void;
}

function read(draft: Draft): { object?: Manifest; mistake?: string } {
  try {
    return { object: manifestOf(draft) };
  } catch (error) {
    return { mistake: messageOf(error) };
  }
}

export function RegistryEditor({ list, opened, start, draftKey, onClose }: Props): ReactNode {
  const [stored, store] = useStored(draftKey, readStoredDraft);
  const [isRestored, setRestored] = useState(stored !== null);
  const [draft, setDraft] = useState(stored?.draft ?? start);
  const [fixedName] = useState(opened?.name);
  /** The version that a save writes over. */
  const [base, setBase] = useState(opened && (stored?.base ?? opened.resourceVersion));
  const [isLeaving, setLeaving] = useState(false);
  const save = useSaveRegistry();

  const { object, mistake } = read(draft);
  const name = fixedName ?? textAt(object, 'metadata', 'name');
  const saved = list.items.find((item) => item.name === name);
  const isSaving = save.isPending || save.isSuccess;
  const hasMoved = saved?.resourceVersion !== base && !isSaving;
  const state = usePreview(object && name ? { name, registry: object } : null, list);
  const taken = !fixedName && hasMoved ? `There is a registry "${name}" already.` : undefined;
  const problem = mistake ?? (name ? (taken ?? state.error?.message) : 'Give it a name.');
  const defaults = object ? lacking(object, list.defaults) : [];

  function edit(next: Draft) {
    setDraft(next);
    store({ draft: next, base });
    setLeaving(false);
  }

  function rebase(next?: Draft) {
    setBase(saved?.resourceVersion);
    if (next) setDraft(next);
    store(next ? null : { draft, base: saved?.resourceVersion });
    save.reset();
  }

  function startOver() {
    setDraft(start);
    setBase(opened?.resourceVersion);
    setRestored(false);
    store(null);
  }

  function close() {
    store(null);
    onClose();
  }

  const keepDefaults = object && defaults.length > 0 && (
    <Button onClick={() => edit(inMode(draft.mode, withSelectors(object, defaults)))}>
      Include the default kinds
    </Button>
  );
  const choices = (
    <>
      {saved && (
        <Button onClick={() => rebase(inMode(draft.mode, saved.object))}>Load theirs</Button>
      )}
      <Button onClick={() => rebase()}>Keep mine</Button>
    </>
  );
  return (
    <Modal
      title={fixedName ? `Registry ${fixedName}` : 'New registry'}
      onClose={() => (stored ? setLeaving(true) : onClose())}
      className="h-[82vh] max-w-6xl"
    >
      {isRestored && <RestoredNotice onStartOver={startOver} />}
      {fixedName && hasMoved && (
        <Notice icon={GitCompareArrows} tone="warn" role="alert" action={choices}>
          <strong className="font-semibold">
            Someone has {saved ? 'changed' : 'deleted'} this registry meanwhile.
          </strong>{' '}
          Your draft is kept, and the preview compares it with the current registries.
        </Notice>
      )}
      <div className="grid min-h-0 flex-1 max-lg:grid-rows-2 lg:grid-cols-[9fr_10fr]">
        <div className="flex min-h-0 min-w-0 flex-col max-lg:border-b lg:border-r">
          <div className="flex h-10 shrink-0 items-center border-b px-4">
            <Segments
              label="Edit as"
              titles={MODES}
              value={draft.mode}
              onChange={(mode) =>
                object && mode !== draft.mode && (stored ? edit : setDraft)(inMode(mode, object))
              }
            />
          </div>
          <DraftPane draft={draft} isNew={!fixedName} onChange={edit} />
        </div>
        <section aria-label="Preview" tabIndex={0} className="min-h-0 min-w-0 overflow-auto">
          <h3 className="flex h-10 items-center border-b px-4 font-semibold">If you save</h3>
          {problem ? (
            <Notice icon={CircleAlert}>{problem}</Notice>
          ) : (
            <ChangePreview {...state} keepDefaults={keepDefaults} />
          )}
        </section>
      </div>
      <WriteWarning home={list.home} />
      {isLeaving ? (
        <ModalFooter>
          <p role="alert">Discard your changes?</p>
          <Button variant="ghost" onClick={() => setLeaving(false)}>
            Keep editing
          </Button>
          <Button variant="danger" onClick={close}>
            Discard
          </Button>
        </ModalFooter>
      ) : (
        <ModalFooter error={save.error}>
          <Button variant="ghost" onClick={close}>
            Cancel
          </Button>
          <Button
            variant="primary"
            disabled={list.home.refusal !== '' || !!problem || hasMoved || !state.isCurrent}
            aria-busy={isSaving}
            onClick={() =>
              object && !isSaving && save.mutate({ name, object, over: base }, { onSuccess: close })
            }
          >
            Save
          </Button>
        </ModalFooter>
      )}
    </Modal>
  );
}

interface DraftPaneProps {
  draft: Draft;
  /** A saved registry keeps its name. */
  isNew: boolean;
  onChange: (draft: Draft) => void;
}

function DraftPane({ draft, isNew, onChange }: DraftPaneProps): ReactNode {
  if (draft.mode === 'yaml') {
    return (
      <Suspense fallback={<Loading title="Loading the editor" />}>
        <YamlEditor
          label="Registry YAML"
          text={draft.text}
          onChange={(text) => onChange({ mode: 'yaml', text })}
        />
      </Suspense>
    );
  }
  const edit = (change: Partial<Form>) => onChange({ ...draft, ...change });
  return (
    <div className="flex min-h-0 flex-1 flex-col gap-4 overflow-auto p-4">
      {isNew && (
        <label className="flex flex-col gap-1">
          <span className="text-xs text-muted">Name</span>
          <input
            value={draft.name}
            spellCheck={false}
            autoComplete="off"
            onChange={({ target }) => edit({ name: target.value })}
            className="field"
          />
        </label>
      )}
      <ClusterFields form={draft} edit={edit} />
      <SelectorFields selectors={draft.selectors} onChange={(selectors) => edit({ selectors })} />
    </div>
  );
}
