import { Copy, TriangleAlert } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { AdminOnly } from '@/components/fleet/admin-only';
import { ClusterMark } from '@/components/fleet/cluster-name';
import { StateBadge } from '@/components/fleet/cluster-state';
import { kindHref } from '@/components/fleet/links';
import { Age } from '@/components/ui/age';
import { LabelTag, Tag } from '@/components/ui/tag';
import type { LineProps } from '@/components/ui/virtual-lines';
import type { ClusterInfo } from '@/lib/api/features/fleet';
import { ClusterActions } from './cluster-actions';

interface Props {
  cluster: ClusterInfo;
  line: LineProps;
  /** The other contexts that have been seen to lead to the same cluster. */
  twins: ClusterInfo[];
  showsLabels: boolean;
}

export function ClusterRow({ cluster, line, twins, showsLabels }: Props): ReactNode {
  const { name, server, origin, state, since, reason, message, version, labels, warnings } =
    cluster;
  const isDoubled = state !== 'paused' && twins.some((twin) => twin.state !== 'paused');
  return (
    <tr
      {...line}
      className="border-b border-line-soft align-top *:px-4 max-sm:flex max-sm:flex-wrap max-sm:gap-y-2 max-sm:py-2.5 sm:*:py-2.5"
    >
      <th scope="row" className="text-left font-normal wrap-anywhere max-sm:w-full">
        <div className="flex gap-2">
          <span className="flex pt-1">
            <ClusterMark name={name} />
          </span>
          <div className="min-w-0">
            <Link
              href={kindHref('pods', { cluster: [name] })}
              prefetch={false}
              className="font-medium hover:text-accent hover:underline"
            >
              {name}
            </Link>{' '}
            {cluster.protected && <Tag>protected</Tag>}
            {cluster.fromEtcd && <Tag>read-only</Tag>}
            <p className="text-xs text-faint">{[server, origin].filter(Boolean).join(' · ')}</p>
            {twins.length > 0 && (
              <p className="mt-1 flex gap-1.5 text-xs text-muted">
                <Copy className="mt-0.5 size-3" />
                The same cluster as {twins.map((twin) => twin.name).join(', ')}.
                {isDoubled && <AdminOnly> Pause one to see each object once.</AdminOnly>}
              </p>
            )}
          </div>
        </div>
      </th>
      <td className="wrap-anywhere max-sm:w-full">
        <div className="flex items-center gap-2">
          <StateBadge state={state} reason={reason} />
          <span className="text-xs text-faint">
            for <Age time={since} />
          </span>
        </div>
        {message && (
          <p className="text-xs whitespace-pre-line text-muted">
            <LinkedText text={message} />
          </p>
        )}
        {warnings.map((warning) => (
          <p key={warning} className="mt-1 flex gap-1.5 text-xs text-muted">
            <TriangleAlert className="mt-0.5 size-3 text-warn" />
            {warning}
          </p>
        ))}
      </td>
      <td className="wrap-anywhere text-muted">{version || '–'}</td>
      {showsLabels && (
        <td className="pr-0!">
          <div className="flex flex-wrap gap-1">
            {Object.entries(labels).map(([key, value]) => (
              <LabelTag key={key} name={key} value={value} />
            ))}
          </div>
        </td>
      )}
      <td className="max-sm:ml-auto">
        <ClusterActions cluster={cluster} />
      </td>
    </tr>
  );
}

const URL_IN_TEXT = /(https?:\/\/[^\s"'<>]*[^\s"'<>.,;:)])/;

/** Renders a credential plugin's prompt, with the URLs in it as links. */
function LinkedText({ text }: { text: string }): ReactNode {
  return text.split(URL_IN_TEXT).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <a key={index} href={part} target="_blank" rel="noreferrer" className="link underline">
        {part}
      </a>
    ),
  );
}
