import { ChevronDown, CopyPlus } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { alikeHref } from '@/components/apply/links';
import { useFleetValue } from '@/components/data/use-stream';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { useScope } from '@/components/fleet/use-scope';
import { Button, buttonClass } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import { Menu } from '@/components/ui/menu';
import type { ComparedPair, Comparison } from '@/lib/api/features/compare';
import type { FleetObject } from './links';

interface Props {
  object: FleetObject;
  comparison: Comparison;
  pair: ComparedPair;
  ignore: string[];
}

const nameOf = (clusters: string[]): string =>
  clusters.length === 1 ? clusters[0]! : countOf(clusters.length, 'cluster');

/** Links to Apply with one variant as the manifest. It suggests making the right side like the left. */
export function MakeAlike({ object, comparison, pair, ignore }: Props): ReactNode {
  const [scope] = useScope();
  const hasApiServer = useHasApiServer();
  const canWrite = useFleetValue(({ readOnly }) => readOnly) === false;
  const { variants, absent } = comparison;
  const left = variants[pair.left.variant]?.clusters ?? [];
  const right = variants[pair.right.variant]?.clusters ?? [];
  const all = variants.flatMap(({ clusters }) => clusters);

  function offer(
    source: string[],
    clusters: string[],
    titleOf: (to: string, from: string) => string,
    paths = ignore,
  ) {
    const [from] = source;
    const to = clusters.filter((name) => hasApiServer(name) && !source.includes(name));
    if (!from || to.length === 0) return [];
    return [
      {
        title: titleOf(nameOf(to), from),
        href: alikeHref(scope, object, { from, to, ignore: paths }),
      },
    ];
  }
  const alike = (to: string, from: string) => `Make ${to} like ${from}`;
  const allAlike = (_: string, from: string) => `Make all others like ${from}`;
  const offers = [
    ...offer(left, right, alike),
    ...offer(right, left, alike),
    ...(variants.length > 2 ? offer(left, all, allAlike) : []),
    ...(variants.length > 2 && left !== right ? offer(right, all, allAlike) : []),
    // A new object needs the ignored fields too.
    ...offer(left, absent, (to, from) => `Copy from ${from} to ${to}`, []),
  ];
  const [suggested, ...others] = offers;
  if (!canWrite || !suggested) return null;
  return (
    <div className="flex shrink-0 items-center gap-1.5 border-b px-4 py-1.5">
      <Link href={suggested.href} prefetch={false} className={`${buttonClass()} min-w-0 shrink!`}>
        <CopyPlus />
        <span className="truncate">{suggested.title}</span>
      </Link>
      {others.length > 0 && (
        <Menu
          trigger={
            <Button variant="ghost">
              Other ways
              <ChevronDown />
            </Button>
          }
          items={others}
        />
      )}
    </div>
  );
}
