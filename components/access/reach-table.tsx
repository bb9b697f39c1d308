import { Check, CircleHelp, Clock3, Minus } from 'lucide-react';
import type { ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { Tag } from '@/components/ui/tag';
import type { AccessReport, Reach } from '@/lib/api/features/access';

const NAMESPACES_SHOWN = 6;

const LOOKS = {
  everywhere: { icon: Check, text: 'Everywhere', className: '' },
  nowhere: { icon: Minus, text: 'No', className: 'text-faint' },
  checking: { icon: Clock3, text: 'Checking', className: 'text-muted' },
  unchecked: { icon: CircleHelp, text: 'Cannot be checked', className: 'text-warn' },
};

export function ReachTable({ report }: { report: AccessReport }): ReactNode {
  return (
    <div tabIndex={0} className="overflow-x-auto">
      <table aria-label="Rights" className="w-full min-w-5xl table-fixed">
        <thead className="text-left text-xs text-muted">
          <tr className="*:px-3 *:py-2 *:font-medium">
            <th className="w-[18%]">Cluster</th>
            {report.abilities.map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {report.clusters.map(({ name, user, groups, reach }) => (
            <tr key={name} className="border-t border-line-soft align-top *:px-3 *:py-2">
              <th scope="row" className="text-left font-normal">
                <ClusterName name={name} className="font-medium" />
                <p
                  title={groups.join('\n')}
                  className="line-clamp-3 pl-3.5 text-xs wrap-anywhere text-faint"
                >
                  as {[user, ...groups].join(', ')}
                </p>
              </th>
              {reach.map((one, index) => (
                <td key={index} title={one.message}>
                  <ReachCell reach={one} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function ReachCell({ reach: { state, namespaces } }: { reach: Reach }) {
  if (state !== 'namespaces') {
    const { icon: Icon, text, className } = LOOKS[state];
    return (
      <span className={`flex items-center gap-1.5 ${className}`}>
        <Icon />
        {text}
      </span>
    );
  }
  const more = namespaces.slice(NAMESPACES_SHOWN);
  return (
    <span className="flex flex-wrap items-center gap-1">
      {namespaces.slice(0, NAMESPACES_SHOWN).map((name) => (
        <Tag key={name}>{name}</Tag>
      ))}
      {more.length > 0 && (
        <span title={more.join(', ')} className="text-xs text-muted">
          +{more.length} more
        </span>
      )}
    </span>
  );
}
