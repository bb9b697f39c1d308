import { type ReactNode, useState } from 'react';
import { WriteFooter } from '@/components/interpreters/write-footer';
import { Button } from '@/components/ui/button';
import { Modal, ModalFooter } from '@/components/ui/modal';
import type { RuleHome } from '@/lib/api/features/interpreters';
import type { KubeObject } from '@/lib/kube/object';
import { useDeleteRule } from './use-saved-rule';

interface Props {
  onDone: () => void;
  onClose: () => void;
}

export function DiscardDialog({ onDone, onClose }: Props): ReactNode {
  return (
    <Modal title="Discard the draft?" onClose={onClose} className="max-w-md">
      <p className="p-4 text-muted">Your unsaved changes to this rule will be gone for good.</p>
      <ModalFooter>
        <Button variant="ghost" onClick={onClose}>
          Cancel
        </Button>
        <Button variant="danger" onClick={onDone}>
          Discard
        </Button>
      </ModalFooter>
    </Modal>
  );
}

export function DeleteDialog(
  props: Props & { saved: KubeObject | null; home: RuleHome },
): ReactNode {
  const { home, onDone, onClose } = props;
  // Delete the version that was shown when the dialog opened, not a later one.
  const [object] = useState(props.saved);
  const { mutate, isPending, error } = useDeleteRule();
  if (!object) return null;
  return (
    <Modal title={`Delete ${object.metadata.name}?`} onClose={onClose} className="max-w-lg">
      <p className="p-4 text-muted">
        The health of its objects is evaluated again without it. Its revisions are kept, so it can
        be restored.
      </p>
      <WriteFooter home={home} error={error} onCancel={onClose}>
        <Button
          variant="danger"
          disabled={home.refusal !== ''}
          aria-busy={isPending}
          onClick={() => isPending || mutate(object, { onSuccess: onDone })}
        >
          Delete
        </Button>
      </WriteFooter>
    </Modal>
  );
}
