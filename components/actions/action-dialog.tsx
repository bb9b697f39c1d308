import clsx from 'clsx';
import { Unplug } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect, useEffectEvent, useState } from 'react';
import { CONNECTION_LOST } from '@/components/data/http';
import { useLeavePrompt } from '@/components/hooks/use-leave-prompt';
import { Button } from '@/components/ui/button';
import { Modal, ModalFooter } from '@/components/ui/modal';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { Action, ActionTarget, ActionType } from '@/lib/api/features/actions';
import { FlowFooter } from './flow-footer';
import { FinalizerForm } from './forms/finalizer-form';
import { ImageForm } from './forms/image-form';
import { LabelForm, ScaleForm } from './forms/parameter-forms';
import { describeTargets, isSettled } from './lines';
import { lookOf } from './looks';
import { TargetList } from './target-list';
import { useActionFlow } from './use-action-flow';
import { draftKeyOf, useEditDraft } from './use-edit-draft';

function EditorNotLoaded(): ReactNode {
  return (
    <StateMessage icon={Unplug} title="The editor could not be loaded">
      {CONNECTION_LOST} Reload the page once it is back.
    </StateMessage>
  );
}

const EditForm = lazy(() =>
  import('./forms/edit-form').catch(() => ({ default: EditorNotLoaded })),
);
const ValueForm = lazy(() =>
  import('./forms/value-form').catch(() => ({ default: EditorNotLoaded })),
);

interface Props {
  type: ActionType;
  targets: ActionTarget[];
  valueKey?: string;
  onClose: (hasWritten: boolean) => void;
  /** Replaces this dialog with that of an uncordon. */
  onUncordon: (nodes: ActionTarget[]) => void;
}

/** Returns the action if its type takes no parameters, and undefined if it needs a form. */
function plainAction(type: ActionType): Action | undefined {
  switch (type) {
    case 'apply':
    case 'edit':
    case 'scale':
    case 'label':
    case 'set-image':
    case 'set-value':
    case 'remove-finalizer':
      return undefined;
    case 'restart':
      return { type, at: new Date().toISOString() };
    default:
      return { type };
  }
}

export default function ActionDialog({
  type,
  targets,
  valueKey,
  onClose,
  onUncordon,
}: Props): ReactNode {
  const flow = useActionFlow(targets);
  const { phase, lines, hasRun } = flow;
  const [plain] = useState(() => plainAction(type));
  const [hasDraft, setHasDraft] = useState(false);
  const [isLeaving, setIsLeaving] = useState(false);
  const begin = useEffectEvent(() => plain && flow.check(plain));
  useEffect(() => begin(), []);

  useLeavePrompt(phase === 'running');

  const [, storeDraft] = useEditDraft(draftKeyOf(targets[0]!));
  const forgetDraft = () => type === 'edit' && storeDraft();
  const isSaved = phase === 'ended' && lines.every(isSettled);
  const onSaved = useEffectEvent(forgetDraft);
  useEffect(() => {
    if (isSaved) onSaved();
  }, [isSaved]);

  const hasWritten = lines.some(({ state }) => state === 'done');
  function close() {
    // The user must see the results of a run, so closing during one only interrupts it.
    if (phase === 'running') return flow.interrupt();
    if (hasDraft && !hasWritten && !isSaved) setIsLeaving(!isLeaving);
    else leave();
  }
  function leave() {
    if (hasDraft) forgetDraft();
    onClose(hasWritten);
  }

  const showsForm = !plain && lines.every(({ state }) => state === 'chosen');
  const hasEditor = type === 'edit' || type === 'set-value';
  const form = { flow, targets, onClose: close };
  return (
    <Modal
      title={`${lookOf(type, targets[0]!.kind).title}: ${describeTargets(targets)}`}
      className={hasEditor ? 'h-[82vh] max-w-4xl' : 'max-w-3xl'}
      onClose={close}
    >
      {/* The form stays mounted behind the review, so that going back finds it as it was. */}
      <div className={clsx('min-h-0 flex-1 flex-col', showsForm ? 'flex' : 'hidden')}>
        {type === 'scale' && <ScaleForm {...form} />}
        {type === 'label' && <LabelForm {...form} />}
        {type === 'set-image' && <ImageForm {...form} />}
        {type === 'remove-finalizer' && <FinalizerForm {...form} />}
        <Suspense fallback={<Loading title="Loading the editor" />}>
          {type === 'edit' && <EditForm {...form} isSaved={isSaved} onDraft={setHasDraft} />}
          {type === 'set-value' && (
            <ValueForm {...form} valueKey={valueKey} isSaved={isSaved} onDraft={setHasDraft} />
          )}
        </Suspense>
      </div>
      {!showsForm && (
        <>
          <TargetList flow={flow} />
          <FlowFooter
            flow={flow}
            type={type}
            canGoBack={!plain && !hasWritten && (!hasRun || hasEditor)}
            onClose={close}
            onUncordon={onUncordon}
          />
        </>
      )}
      {isLeaving && (
        <ModalFooter>
          <p role="alert" className="flex-1 font-medium">
            Your draft has not been saved.
          </p>
          <Button autoFocus onClick={() => setIsLeaving(false)}>
            Keep it
          </Button>
          <Button variant="danger" onClick={leave}>
            Discard it
          </Button>
        </ModalFooter>
      )}
    </Modal>
  );
}
