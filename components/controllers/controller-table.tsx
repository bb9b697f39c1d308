import clsx from 'clsx';
import { type ReactNode, useDeferredValue } from 'react';
import { kindHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import { useExpanded } from '@/components/hooks/use-expanded';
import { GroupLine, summarize } from './group-line';
import { InstanceLine } from './instance-line';
import type { Group } from './instances';

const LINES_PER_FRAME = 25;

export function ControllerTable({ groups, live }: { groups: Group[]; live: boolean }): ReactNode {
  const [scope] = useScope();
  const [expanded, toggle] = useExpanded();
  const open = new Set(useDeferredValue(expanded));
  return (
    <table
      aria-label="Controllers"
      className={clsx('w-full min-w-3xl table-fixed', !live && 'hatched')}
    >
      <thead className="table-head">
        <tr className="h-8 whitespace-nowrap *:px-2 *:font-medium">
          <th className="pr-0! pl-4!">
            <div className="flex justify-between">
              CRD and cluster<span className="w-32 max-xl:hidden">Controller</span>
            </div>
          </th>
          <th className="w-38 xl:w-48 2xl:w-52">State</th>
          <th className="w-18 2xl:w-28">Version</th>
          <th className="w-14 text-right xl:w-20">Queue</th>
          <th className="w-20 text-right xl:w-26">Reconciles</th>
          <th className="w-22 text-right xl:w-26">Last error</th>
          <th className="w-25 2xl:w-42">
            <span className="sr-only">Actions</span>
          </th>
        </tr>
      </thead>
      {groups.map((group) => (
        <tbody
          key={group.id}
          aria-label={group.id}
          className={clsx('border-b border-line-soft', !open.has(group.id) && 'hover:bg-panel')}
        >
          <GroupLine
            {...summarize(group)}
            objectsHref={kindHref(group.instances[0].crd, scope)}
            open={open.has(group.id)}
            onToggle={toggle}
          />
          {open.has(group.id) &&
            group.instances.map((instance, index) => (
              <InstanceLine
                key={instance.cluster}
                instance={instance}
                scope={scope}
                delay={Math.floor(index / LINES_PER_FRAME)}
              />
            ))}
        </tbody>
      ))}
    </table>
  );
}
