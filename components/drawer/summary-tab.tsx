import { Box, GitCompareArrows, Grid3x3, type LucideIcon, ScrollText, Search } from 'lucide-react';
import Link from 'next/link';
import { lazy, Suspense, type ReactNode } from 'react';
import { compareHref, releasesHref } from '@/components/compare/links';
import { urlOf } from '@/components/data/http';
import { HealthBadge } from '@/components/fleet/health';
import { findKindOf, useKinds } from '@/components/fleet/kinds';
import { kindHref, objectHref } from '@/components/fleet/links';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { useScope } from '@/components/fleet/use-scope';
import { logsHref } from '@/components/logs/links';
import { cellOf, textOf } from '@/components/table/columns';
import { Age } from '@/components/ui/age';
import { buttonClass } from '@/components/ui/button';
import { LabelTag } from '@/components/ui/tag';
import type { Column, Row } from '@/lib/api/window';
import { termFor } from '@/lib/formats/query-syntax';
import { awaitedFinalizers } from '@/lib/kube/finalizers';
import { type KubeObject, textAt } from '@/lib/kube/object';
import { PODS_AND_WORKLOADS, ROLLED_OUT_KINDS } from '@/lib/kube/workloads';
import { ContainerCard } from './container-card';
import { DataKeys } from './data-keys';
import { Fact, Facts, Section } from './facts';
import { containersOf, entriesAt, recordsAt } from './object-parts';
import type { Target } from './use-live-object';

// Loaded lazily, because it imports the YAML writer.
const InterpretationSections = lazy(() => import('./interpretation-sections'));

interface Props {
  target: Target;
  object: KubeObject;
  row: Row | undefined;
  columns: Column[];
}

export function SummaryTab({ target, object, row, columns }: Props): ReactNode {
  const { creationTimestamp, deletionTimestamp, uid, finalizers } = object.metadata;
  const labels = entriesAt(object, 'metadata', 'labels');
  const annotations = entriesAt(object, 'metadata', 'annotations');
  const holders = awaitedFinalizers(target.kind, object);
  const containers = containersOf(object);
  return (
    <>
      <div className="px-4 py-3">
        <Facts>
          {row && <RowFacts row={row} columns={columns} />}
          {recordsAt(object, 'metadata', 'ownerReferences').map((owner, index) => (
            <Fact key={index} title="Owner">
              <Owner owner={owner} target={target} />
            </Fact>
          ))}
          {creationTimestamp && (
            <Fact title="Created">
              <Age time={creationTimestamp} ago />
            </Fact>
          )}
          {deletionTimestamp && (
            <Fact title="Deletion due">
              <Age time={deletionTimestamp} ago />
              {holders.length > 0 && (
                <p className="text-warn">
                  Held by the {holders.length === 1 ? 'finalizer' : 'finalizers'}{' '}
                  {holders.join(', ')}
                </p>
              )}
            </Fact>
          )}
          {!deletionTimestamp && Array.isArray(finalizers) && (
            <Fact title="Finalizers">{finalizers.join(', ')}</Fact>
          )}
          <Fact title="UID">
            <code className="text-xs text-muted">{uid}</code>
          </Fact>
        </Facts>
        <FleetLinks target={target} />
      </div>
      {['configmaps', 'secrets'].includes(target.kind) && (
        <DataKeys target={target} object={object} />
      )}
      {containers.length > 0 && (
        <Section title="Containers">
          <ul className="flex flex-col gap-2">
            {containers.map((container, index) => (
              <ContainerCard key={index} container={container} hasLog={target.kind === 'pods'} />
            ))}
          </ul>
        </Section>
      )}
      <Section title="Labels">
        <div className="flex flex-wrap gap-1">
          {labels.map(([name, value]) => (
            <LabelTag key={name} name={name} value={value} />
          ))}
          {labels.length === 0 && <span className="text-muted">None</span>}
        </div>
      </Section>
      {annotations.length > 0 && (
        <Section title="Annotations">
          <dl className="text-xs wrap-anywhere">
            {annotations.map(([name, value]) => (
              <div key={name} className="mb-2">
                <dt className="text-muted">{name}</dt>
                <dd className="mt-0.5 line-clamp-3 font-mono">{value}</dd>
              </div>
            ))}
          </dl>
        </Section>
      )}
      {/* These sections load last, so at the end they shift nothing. */}
      <Suspense>
        <InterpretationSections target={target} object={object} />
      </Suspense>
    </>
  );
}

function RowFacts({ row, columns }: { row: Row; columns: Column[] }) {
  return (
    <>
      {row.health && (
        <Fact title="Health">
          <span className="flex flex-wrap gap-x-2">
            <HealthBadge status={row.health.status} />
            {![row.health.status, row.cells.status].includes(row.health.message) &&
              row.health.message}
          </span>
        </Fact>
      )}
      {columns.map((column) => {
        const { id, title, type } = column;
        const text = textOf(cellOf(row, id), column);
        if (id === 'age' || text === '' || text === '<none>') return null;
        return (
          <Fact key={id} title={title}>
            {type === 'time' ? <Age time={text} ago /> : text}
          </Fact>
        );
      })}
    </>
  );
}

function Owner({ owner, target }: { owner: unknown; target: Target }) {
  const [scope] = useScope();
  const name = textAt(owner, 'name');
  const kindName = textAt(owner, 'kind');
  const kind = findKindOf(useKinds(), textAt(owner, 'apiVersion'), kindName);
  if (!kind) return `${kindName} ${name}`;
  const identity = { ...target, namespace: kind.namespaced ? target.namespace : '', name };
  return (
    <Link href={objectHref(kind.id, identity, scope)} prefetch={false} className="link">
      {kindName} {name}
    </Link>
  );
}

/** Links from one cluster's object to the objects of the same name in the other clusters. */
function FleetLinks({ target }: { target: Target }): ReactNode {
  const [scope] = useScope();
  const { kind, cluster, namespace, name } = target;
  const hasApiServer = useHasApiServer();
  return (
    <div className="mt-3 flex flex-wrap gap-1.5">
      <ButtonLink icon={GitCompareArrows} href={compareHref(scope, target, cluster)}>
        Compare
      </ButtonLink>
      <UserLinks target={target} />
      {ROLLED_OUT_KINDS.includes(kind) && (
        <ButtonLink icon={Grid3x3} href={releasesHref(scope, `${namespace}/${name}`)}>
          Release
        </ButtonLink>
      )}
      {kind !== 'pods' && hasApiServer(cluster) && PODS_AND_WORKLOADS.includes(kind) && (
        <ButtonLink icon={ScrollText} href={logsHref(scope, target)}>
          Logs across clusters
        </ButtonLink>
      )}
    </div>
  );
}

/** The kinds that `uses:` takes. */
const USED_KINDS = new Map([
  ['configmaps', 'ConfigMap'],
  ['secrets', 'Secret'],
  ['serviceaccounts', 'ServiceAccount'],
  ['persistentvolumeclaims', 'PersistentVolumeClaim'],
]);

/** Links to what refers to the object, which is always in its own cluster and namespace. */
function UserLinks({ target: { kind, cluster, namespace, name } }: { target: Target }) {
  const [scope] = useScope();
  const used = USED_KINDS.get(kind);
  if (!used) return null;
  const q = `${termFor('uses', `${used}/${name}`)} ${termFor('ns', namespace)} ${termFor('cluster', cluster)}`;
  return (
    <>
      <ButtonLink icon={Box} href={kindHref('pods', scope, q)}>
        Pods that use it
      </ButtonLink>
      <ButtonLink icon={Search} href={urlOf('/search', { ...scope, q })}>
        Search other kinds
      </ButtonLink>
    </>
  );
}

function ButtonLink(props: { icon: LucideIcon; href: string; children: string }) {
  const { icon: Icon, href, children } = props;
  return (
    <Link href={href} prefetch={false} className={buttonClass()}>
      <Icon className="text-muted" />
      {children}
    </Link>
  );
}
