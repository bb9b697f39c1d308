import { Plus, TriangleAlert } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import type { RegistryInfo, RegistryList } from '@/lib/api/features/registries';
import { RegistryLine } from './registry-line';
import { BLANK, useRegistryUrl } from './use-registry-url';

/* These bring the YAML reader and writer with them. */
const EditorOpener = lazy(() => import('./editor-opener'));
const DeleteDialog = lazy(() => import('./delete-dialog'));

const SUMMARIES: Record<RegistryList['inForce'], string> = {
  defaults: 'None is in force: the default kinds are cached, and any other while it is looked at.',
  registries: 'Only what they select is cached, beside CRDs, namespaces and what controllers need.',
  pending: 'Caching waits for their first list.',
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
