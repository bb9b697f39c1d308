import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { suitsObject } from '@/components/actions/offered';
import { useActionDialog } from '@/components/actions/use-action-dialog';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { IconButton } from '@/components/ui/button';
import type { KubeObject } from '@/lib/kube/object';
import { Section } from './facts';
import { entriesAt } from './object-parts';
import type { Target } from './use-live-object';

/** The keys of a ConfigMap or a Secret, each with a button that edits its value where that can be done. */
export function DataKeys({ target, object }: { target: Target; object: KubeObject }): ReactNode {
  const { canWrite, start } = useActionDialog();
  const hasApiServer = useHasApiServer()(target.cluster);
  const canEdit = canWrite && hasApiServer && suitsObject('set-value', target.kind, object);
  const keys = [
    ...entriesAt(object, 'data').map(([key]) => ({ key, isBinary: false })),
    ...entriesAt(object, 'binaryData').map(([key]) => ({ key, isBinary: true })),
  ];
  if (keys.length === 0) return null;
  return (
    <Section title="Keys">
      <ul aria-label="Keys">
        {keys.map(({ key, isBinary }) => (
          <li key={key} className="flex min-h-7 items-center gap-2">
            <span className="min-w-0 font-mono text-xs wrap-anywhere">{key}</span>
            {isBinary && <span className="text-xs text-muted">binary</span>}
            {canEdit && !isBinary && (
              <IconButton
                icon={Pencil}
                label={`Edit the value of ${key}`}
                onClick={() => start('set-value', [{ ...target, uid: object.metadata.uid }], key)}
              />
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
