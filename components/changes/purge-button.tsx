import { useMutation } from '@tanstack/react-query';
import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { deleteAt } from '@/components/data/http';
import { AdminOnly } from '@/components/fleet/admin-only';
import { Button, IconButton } from '@/components/ui/button';
import { Modal, ModalFooter } from '@/components/ui/modal';

export function PurgeButton(): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const purge = useMutation({ mutationFn: () => deleteAt('/api/changes'), onSuccess: close });
  return (
    <AdminOnly>
      <IconButton icon={Trash2} label="Purge all history" onClick={() => setAsking(true)} />
      {isAsking && (
        <Modal title="Purge all history?" className="max-w-md" onClose={close}>
          <p className="p-4">
            Every recorded change of every cluster is erased, whatever this page is narrowed to. The
            audit log stays, and recording goes on.
          </p>
          <ModalFooter error={purge.error}>
            <Button onClick={close}>Cancel</Button>
            <Button variant="danger" disabled={purge.isPending} onClick={() => purge.mutate()}>
              Purge
            </Button>
          </ModalFooter>
        </Modal>
      )}
    </AdminOnly>
  );
}
