import type { ReactNode } from 'react';
import { WriteFooter } from '@/components/interpreters/write-footer';
import { Button } from '@/components/ui/button';
import { Modal } from '@/components/ui/modal';
import type { RegistryInfo, RegistryList } from '@/lib/api/features/registries';
import { ChangePreview } from './change-preview';
import { useDeleteRegistry, usePreview } from './use-registry-calls';

interface Props {
  list: RegistryList;
  /** The version that was shown when the dialog opened. */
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
      <WriteFooter home={list.home} error={error ?? state.error} onCancel={onClose}>
        <Button
          variant="danger"
          disabled={list.home.refusal !== '' || !state.isCurrent}
          aria-busy={isPending}
          onClick={() => isPending || mutate(registry, { onSuccess: onClose })}
        >
          Delete
        </Button>
      </WriteFooter>
    </Modal>
  );
}
