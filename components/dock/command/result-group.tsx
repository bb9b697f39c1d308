import clsx from 'clsx';
import { memo, useState, type ReactNode } from 'react';
import { ObjectLink } from '@/components/dock/object-link';
import { ClusterName } from '@/components/fleet/cluster-name';
import { CopyButton } from '@/components/ui/copy-button';
import { countOf, formatCount } from '@/components/ui/format';
import type { PodTarget } from '@/lib/api/features/terminals';
import { groupByKey } from '@/lib/kube/group-by';
import { compareText } from '@/lib/kube/text';
import type { Group } from './groups';

/** More would make a page of many groups slow to draw. */
const FOLDED_CHARACTERS = 10_000;

export function describePods(pods: PodTarget[]): string {
  const clusters = new Set(pods.map(({ cluster }) => cluster));
  const where = clusters.size === 1 ? pods[0]!.cluster : countOf(clusters.size, 'cluster');
  return pods.length === 0 ? 'No pods' : `${countOf(pods.length, 'pod')} in ${where}`;
}

/** Pods by cluster, each as a link. */
export function PodList({ pods }: { pods: PodTarget[] }): ReactNode {
  const sorted = pods.toSorted(
    (a, b) => compareText(a.cluster, b.cluster) || compareText(a.name, b.name),
  );
  return (
    <dl tabIndex={0} className="grid max-h-56 gap-1.5 overflow-y-auto px-3 py-2">
      {[...groupByKey(sorted, ({ cluster }) => cluster)].map(([cluster, own]) => (
        <div key={cluster} className="flex items-start gap-4">
          <dt className="w-40 shrink-0 font-medium">
            <ClusterName name={cluster} />
          </dt>
          <dd className="flex min-w-0 flex-wrap gap-x-4">
            {own.map((pod) => (
              <ObjectLink key={`${pod.namespace}/${pod.name}`} target={pod} />
            ))}
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** One result, and the pods that gave it. */
export const ResultGroup = memo(function ResultGroup({ group }: { group: Group }) {
  const { pods, exitCode, stdout, stderr, error, truncated } = group;
  const [showsPods, setShowsPods] = useState(false);
  return (
    <li className="shrink-0 overflow-hidden rounded-lg border">
      <div className="flex min-h-8 items-center gap-3 border-b bg-panel pr-1 pl-3">
        <button
          type="button"
          aria-expanded={showsPods}
          onClick={() => setShowsPods(!showsPods)}
          className="link shrink-0 font-medium"
        >
          {describePods(pods)}
        </button>
        {pods.length === 1 && <ObjectLink target={pods[0]!} />}
        <span className="flex-1" />
        <span className={clsx('shrink-0 font-medium', exitCode === 0 ? 'text-muted' : 'text-bad')}>
          {exitCode === null ? 'No exit code' : `Exit code ${exitCode}`}
        </span>
        <CopyButton text={stdout + stderr} label="Copy the output" />
      </div>
      <div className="divide-y divide-line-soft">
        {showsPods && <PodList pods={pods} />}
        {error && <p className="px-3 py-1.5 wrap-anywhere text-bad">{error}</p>}
        {stdout && <Output label="Standard output" text={stdout} />}
        {stderr && <Output label="Standard error" text={stderr} isLabelled />}
        {!error && !stdout && !stderr && <p className="px-3 py-1.5 text-muted">No output.</p>}
        {truncated && (
          <p className="px-3 py-1.5 text-muted">
            The rest of the output was too long to keep, and may differ.
          </p>
        )}
      </div>
    </li>
  );
});

function Output({
  label,
  text,
  isLabelled,
}: {
  label: string;
  text: string;
  isLabelled?: boolean;
}) {
  const [isWhole, setIsWhole] = useState(text.length <= FOLDED_CHARACTERS);
  return (
    <div
      role="group"
      aria-label={label}
      tabIndex={0}
      className="max-h-72 overflow-auto px-3 py-1.5"
    >
      {isLabelled && <p className="text-xs text-faint">{label}</p>}
      <pre className="font-mono text-xs leading-5">
        {isWhole ? text : text.slice(0, FOLDED_CHARACTERS)}
      </pre>
      {!isWhole && (
        <button type="button" onClick={() => setIsWhole(true)} className="link">
          Show all {formatCount(text.length)} characters
        </button>
      )}
    </div>
  );
}
