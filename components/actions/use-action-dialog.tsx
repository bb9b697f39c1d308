'use client';

import { createContext, lazy, type ReactNode, Suspense, use, useState } from 'react';
import { CONNECTION_LOST } from '@/components/data/http';
import { useFleetValue } from '@/components/data/use-stream';
import { Modal } from '@/components/ui/modal';
import type { ActionTarget, ActionType } from '@/lib/api/features/actions';

function NotLoaded({ onClose }: { onClose: (hasWritten: boolean) => void }): ReactNode {
  return (
    <Modal
      title="The dialog could not be loaded"
      className="max-w-md"
      onClose={() => onClose(false)}
    >
      <p className="p-4 text-muted">{CONNECTION_LOST} Reload the page once it is back.</p>
    </Modal>
  );
}

const ActionDialog = lazy(() => import('./action-dialog').catch(() => ({ default: NotLoaded })));

interface Request {
  type: ActionType;
  targets: ActionTarget[];
  valueKey: string | undefined;
  onWritten: (() => void) | undefined;
}

const OpenContext = createContext<((request: Request) => void) | null>(null);

/** Renders the dialog above every page, so that it stays open when the page beneath it changes. */
export function ActionDialogProvider({ children }: { children: ReactNode }): ReactNode {
  const [request, setRequest] = useState<Request>();
  const [open] = useState(() => (next: Request) => setRequest((current) => current ?? next));
  function close(hasWritten: boolean) {
    setRequest(undefined);
    if (hasWritten) request?.onWritten?.();
  }
  return (
    <OpenContext value={open}>
      {children}
      {request && (
        <Suspense>
          <ActionDialog
            key={request.type}
            type={request.type}
            targets={request.targets}
            valueKey={request.valueKey}
            onClose={close}
            onUncordon={(targets) => setRequest({ ...request, type: 'uncordon', targets })}
          />
        </Suspense>
      )}
    </OpenContext>
  );
}

interface ActionDialogHandle {
  /** False with `--read-only`, and then no action should be offered. */
  canWrite: boolean;
  /**
   * A target with a uid matches only that object. One without matches by name. `valueKey` is the key
   * that an edit of a value opens with.
   */
  start: (type: ActionType, targets: ActionTarget[], valueKey?: string) => void;
}

/** `onWritten` is called when a dialog in which something was written closes. */
export function useActionDialog(onWritten?: () => void): ActionDialogHandle {
  const open = use(OpenContext);
  if (!open) throw new Error('This component must be inside an ActionDialogProvider.');
  return {
    canWrite: useFleetValue(({ readOnly }) => readOnly) === false,
    start: (type, targets, valueKey) => open({ type, targets, valueKey, onWritten }),
  };
}
