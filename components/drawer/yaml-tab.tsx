import { Pencil, SquarePen } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { suitsObject } from '@/components/actions/offered';
import { SecretValues } from '@/components/actions/secret-values';
import { useActionDialog } from '@/components/actions/use-action-dialog';
import { useStored } from '@/components/data/use-stored';
import { YamlView } from '@/components/editor/yaml-view';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { Button } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import type { KubeObject } from '@/lib/kube/object';
import { toYaml } from '@/lib/yaml/writer';
import { FieldBar } from './field-bar';
import type { Target } from './use-live-object';
import { useYamlField } from './use-yaml-field';

const readFlag = (stored: unknown) => stored === true;

export default function YamlTab({
  target,
  object,
}: {
  target: Target;
  object: KubeObject;
}): ReactNode {
  const [showsManaged, setShowsManaged] = useStored('managed-fields', readFlag);
  const { canWrite, start } = useActionDialog();
  const hasApiServer = useHasApiServer()(target.cluster);
  const targets = [{ ...target, uid: object.metadata.uid }];
  const editValue = (key?: string) => start('set-value', targets, key);
  const text = useMemo(() => {
    const { apiVersion, kind, metadata, ...rest } = object;
    const shown = showsManaged ? metadata : { ...metadata, managedFields: undefined };
    return toYaml({ apiVersion, kind, metadata: shown, ...rest });
  }, [object, showsManaged]);
  const [field, choice] = useYamlField(text, object);

  return (
    <>
      {target.kind === 'secrets' &&
        (hasApiServer ? (
          <SecretValues target={target} secret={object} onEdit={canWrite ? editValue : undefined} />
        ) : (
          <p className="border-b px-4 py-1.5 text-xs text-muted">
            The values are left out: a Secret that is read from etcd cannot be revealed.
          </p>
        ))}
      <div className="flex h-9 shrink-0 items-center border-b pr-2 pl-4">
        <label className="mr-auto flex items-center gap-2 text-muted">
          <input
            type="checkbox"
            checked={showsManaged}
            onChange={(event) => setShowsManaged(event.target.checked)}
            className="accent-accent focus-visible:outline-offset-1"
          />
          Show managedFields
        </label>
        {canWrite &&
          hasApiServer &&
          target.kind === 'configmaps' &&
          suitsObject('set-value', target.kind, object) && (
            <Button variant="ghost" onClick={() => editValue()}>
              <SquarePen />
              Edit a value
            </Button>
          )}
        {canWrite && hasApiServer && (
          <Button variant="ghost" onClick={() => start('edit', targets)}>
            <Pencil />
            Edit
          </Button>
        )}
        <CopyButton text={text} label="Copy the YAML" />
      </div>
      <YamlView text={text} choice={choice} />
      <FieldBar kind={target.kind} field={field} />
    </>
  );
}
