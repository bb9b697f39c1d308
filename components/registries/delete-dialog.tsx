import type { ReactNode } from 'react';
import { WriteWarning } from '@/components/interpreters/home-notices';
import { Button } from '@/components/ui/button';
import { Modal, ModalFooter } from '@/components/ui/modal';
import type { RegistryInfo, RegistryList } from '@/lib/api/registries';
import { ChangePreview } from './change-preview';
import { useDeleteRegistry, usePreview } from './use-registry-calls';

interface Props {
  list: RegistryList;
  /** At the version that was on show when the question was asked. */
  registry: RegistryInfo;
  onClose: () => void;
}

export default function DeleteDialog({ list, registry, onClose }: Props): ReactNode {
  const state = usePreview({ name: registry.name, registry: null }, list);
  const { mutate, isPending, error } = useDeleteRegistry();
  return (
    <Modal title={`Delete ${registry.name}?`} onClose={onClose} className="max-w-2xl">
      <section aria-label="Preview" tabIndex={0} className="min-h-0 overflow-auto">
        {!state.error && <ChangePreview {...state} />}
      </section>
      <WriteWarning home={list.home} />
      <ModalFooter error={error ?? state.error}>
        <Button variant="ghost" onClick={onClose}>
          Cancel
        </Button>
        <Button
          variant="danger"
          disabled={list.home.refusal !== '' || !state.isCurrent}
          aria-busy={isPending}
          onClick={() => isPending || mutate(registry, { onSuccess: onClose })}
        >
          Delete
        </Button>
      </ModalFooter>
    </Modal>
  );
}
