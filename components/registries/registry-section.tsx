import { Plus, Trash2, TriangleAlert } from 'lucide-react';
import { lazy, Suspense, useState, type ReactNode } from 'react';
import { Button, IconButton } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import type { RegistryInfo, RegistryList } from '@/lib/api/features/registries';
import { Names } from './names';
import { BLANK, useRegistryUrl } from './use-registry-url';

/* Loaded lazily, because they import the YAML reader and writer. */
const EditorOpener = lazy(() => import('./editor-opener'));
const DeleteDialog = lazy(() => import('./delete-dialog'));

const SUMMARIES: Record<RegistryList['inForce'], string> = {
  defaults:
    'No registry is in effect. The default kinds are cached, and any other kind while it is in use.',
  registries: 'Only what they select is cached, plus CRDs, namespaces and what controllers need.',
  pending: 'Caching starts once the registries have been listed.',
};

/** Lists the registries, which decide what is cached, with controls to edit them. */
export function RegistrySection({ list }: { list: RegistryList }): ReactNode {
  const [place, setPlace] = useRegistryUrl();
  const [toDelete, setToDelete] = useState<RegistryInfo>();
  const { home, inForce, items } = list;
  return (
    <section aria-label="Registries" className="shrink-0 border-b">
      <div className="flex min-h-10 flex-wrap items-center justify-between gap-x-3 px-4 py-1">
        <h2 className="font-semibold">Registries</h2>
        <p className="min-w-0 text-muted max-sm:order-last max-sm:w-full sm:flex-1">
          {SUMMARIES[inForce]}
        </p>
        <Button disabled={!home.synced} onClick={() => setPlace({ add: BLANK })}>
          <Plus /> New registry
        </Button>
      </div>
      {inForce !== 'pending' && (!home.synced || !['live', 'syncing'].includes(home.state)) && (
        <Notice icon={TriangleAlert} tone="warn" edge="top">
          <strong className="font-semibold">
            {home.synced
              ? 'These registries may be out of date.'
              : 'The registries cannot be listed, so the defaults apply.'}
          </strong>{' '}
          {home.hub === null ? 'The database' : `The hub “${home.hub}”`}: {home.message}
        </Notice>
      )}
      <ul className="max-h-44 overflow-auto">
        {items.map((registry) => (
          <RegistryLine
            key={registry.name}
            registry={registry}
            onEdit={() => setPlace({ registry: registry.name })}
            onDelete={() => setToDelete(registry)}
          />
        ))}
      </ul>
      <Suspense>
        {home.synced && (place.registry ?? place.add) && (
          <EditorOpener
            key={place.registry}
            list={list}
            place={place}
            onClose={() => setPlace(null)}
          />
        )}
        {toDelete && (
          <DeleteDialog list={list} registry={toDelete} onClose={() => setToDelete(undefined)} />
        )}
      </Suspense>
    </section>
  );
}

interface RegistryLineProps {
  registry: RegistryInfo;
  onEdit: () => void;
  onDelete: () => void;
}

function RegistryLine({ registry, onEdit, onDelete }: RegistryLineProps): ReactNode {
  const { name, problem, clusters, selectors, notes } = registry;
  const kinds = selectors.map(({ kind, namespace }) =>
    namespace ? `${kind} in ${namespace}` : kind,
  );
  return (
    <li className="flex items-start gap-4 border-t border-line-soft pr-3 pl-4 hover:bg-panel">
      <button
        type="button"
        title={name}
        onClick={onEdit}
        className="link h-8 w-48 shrink-0 truncate text-left font-medium"
      >
        {name}
      </button>
      <div className="min-w-0 flex-1 py-1.5 wrap-anywhere">
        {problem ? (
          <p>
            <strong className="font-semibold text-bad">Not in effect.</strong> {problem}
          </p>
        ) : (
          <p>
            {kinds.length > 0 ? <Names names={kinds} most={5} /> : 'Nothing'}
            <span className="text-muted"> from </span>
            {clusters.length > 0 ? <Names names={clusters} /> : 'no cluster'}
          </p>
        )}
        {notes.length > 0 && <p className="text-xs text-muted">{notes.join(' ')}</p>}
      </div>
      <div className="py-0.5">
        <IconButton icon={Trash2} label={`Delete ${name}`} onClick={onDelete} />
      </div>
    </li>
  );
}
