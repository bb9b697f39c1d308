import { Plus } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useScope } from '@/components/fleet/use-scope';
import { countOf } from '@/components/ui/format';
import type { InterpreterList } from '@/lib/api/features/interpreters';
import { DraftMark } from './draft-mark';
import { workbenchHref } from './links';

export function UnruledKinds({ kinds }: { kinds: InterpreterList['unruled'] }): ReactNode {
  const [scope] = useScope();
  return (
    <section aria-label="Kinds with no rule yet" className="px-4 py-5">
      <h2 className="font-semibold">Kinds with no rule yet</h2>
      <p className="text-muted">They have a health only if they follow the usual conditions.</p>
      <ul className="mt-3 grid grid-cols-[repeat(auto-fill,minmax(20rem,1fr))] gap-2">
        {kinds.map(({ kind, target, clusters }) => (
          <li key={`${kind} ${target.apiVersion}`}>
            <Link
              href={workbenchHref({ target }, scope)}
              prefetch={false}
              className="flex items-center gap-3 rounded-lg border px-3 py-2 hover:border-line-strong hover:bg-panel"
            >
              <span className="min-w-0 flex-1">
                <span className="flex items-center gap-2 font-medium">
                  <span className="truncate">{target.kind}</span>
                  <DraftMark origin={target} />
                </span>
                <span className="block truncate text-xs text-faint">
                  {target.apiVersion} · {countOf(clusters, 'cluster')}
                </span>
              </span>
              <span className="flex shrink-0 items-center gap-1 text-accent">
                <Plus />
                Write a rule
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}
