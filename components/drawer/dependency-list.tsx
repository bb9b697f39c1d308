import Link from 'next/link';
import type { ReactNode } from 'react';
import { findKindOf, useKinds } from '@/components/fleet/kinds';
import { kindHref, objectHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import type { Dependency } from '@/lib/api/features/interpreter-operations';
import type { ObjectIdentity } from '@/lib/kube/reference';
import { Fact, Facts } from './facts';

interface Props {
  dependencies: Dependency[];
  /** The object that has the dependencies. They are looked up in its cluster. */
  owner: ObjectIdentity;
}

export function DependencyList({ dependencies, owner }: Props): ReactNode {
  const kinds = useKinds();
  const [scope] = useScope();
  const { cluster } = owner;

  function hrefOf({ apiVersion, kind: kindName, name, labelSelector, ...given }: Dependency) {
    const kind = findKindOf(kinds, apiVersion, kindName);
    if (!kind?.clusters.includes(cluster)) return null;
    const namespace = kind.namespaced ? given.namespace || owner.namespace : '';
    if (name) return objectHref(kind.id, { cluster, namespace, name }, scope);
    return kindHref(
      kind.id,
      { cluster: [cluster], namespace: [namespace] },
      selectorQuery(labelSelector),
    );
  }

  return (
    <Facts>
      {dependencies.map((dependency, index) => {
        const { kind, namespace, name, labelSelector } = dependency;
        const href = hrefOf(dependency);
        const text = name || selectorText(labelSelector) || 'All';
        return (
          <Fact key={index} title={kind}>
            {href ? (
              <Link href={href} prefetch={false} className="link">
                {text}
              </Link>
            ) : (
              <span title="This cluster does not serve the kind">{text}</span>
            )}
            {namespace && namespace !== owner.namespace && (
              <span className="text-muted"> in {namespace}</span>
            )}
          </Fact>
        );
      })}
    </Facts>
  );
}

/** Formats a label selector in kubectl's syntax. */
function selectorText(selector: Dependency['labelSelector']): string {
  const pairs = Object.entries(selector?.matchLabels ?? {}).map((pair) => pair.join('='));
  const expressions = (selector?.matchExpressions ?? []).map(({ key, operator, values = [] }) => {
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return [...pairs, ...expressions].join(',');
}

/** The `q` that matches the same objects as a selector. An empty selector matches everything. */
function selectorQuery(selector: Dependency['labelSelector']): string {
  const text = selectorText(selector);
  return text && `label:${text}`;
}
