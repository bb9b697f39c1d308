import type { ReactNode } from 'react';
import { notLiveClusters } from '@/components/fleet/coverage';
import { Card } from '@/components/ui/card';
import { countOf } from '@/components/ui/format';
import { VirtualLines } from '@/components/ui/virtual-lines';
import type { CrdDrift, Overview } from '@/lib/api/features/overview';
import { quoteValue } from '@/lib/formats/query-syntax';
import { RowsLink } from './rows-link';
import { UpgradeLine } from './upgrade-line';

export const UPGRADE_ANCHOR = 'upgrade';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';

export function UpgradeSection({ overview }: { overview: Overview }): ReactNode {
  const notLive = notLiveClusters(overview.coverage);
  const reasons = new Map(overview.coverage.clusters.map(({ name, reason }) => [name, reason]));
  return (
    <Card id={UPGRADE_ANCHOR} title="Before an upgrade or a drain" className="col-span-full">
      <div
        tabIndex={0}
        role="group"
        aria-label="Clusters' readiness"
        className="max-h-[32rem] overflow-auto"
      >
        <table
          aria-rowcount={overview.upgrade.length + 1}
          className="w-full min-w-[62rem] table-fixed max-lg:min-w-6xl"
        >
          <thead className="table-head">
            <tr className="h-8 whitespace-nowrap *:px-3 *:font-medium">
              <th>Cluster</th>
              <th>Server</th>
              <th className="w-44">Kubelets</th>
              <th className="w-32">CPU requested</th>
              <th className="w-36">Memory requested</th>
              <th className="w-28 text-right">Unready nodes</th>
              <th className="w-32 text-right">Blocking PDBs</th>
              <th className="w-24 text-right">Failing APIs</th>
            </tr>
          </thead>
          <VirtualLines
            as="tbody"
            items={overview.upgrade}
            keyOf={({ cluster }) => cluster}
            lineHeight={33}
            className="divide-y divide-line-soft"
          >
            {(facts, line) => (
              <UpgradeLine
                facts={facts}
                line={line}
                notLiveState={notLive.get(facts.cluster)}
                reason={reasons.get(facts.cluster)}
              />
            )}
          </VirtualLines>
        </table>
      </div>
      <div className="border-t px-3 py-2">
        <h3 className="text-xs font-medium text-muted">
          {overview.crdDrift.length > 0
            ? 'CRDs whose versions differ between clusters (* is the stored one)'
            : 'No CRD that can be seen differs in its versions between clusters.'}
        </h3>
        <ul>
          {overview.crdDrift.map((drift) => (
            <DriftLine key={drift.name} drift={drift} />
          ))}
        </ul>
      </div>
    </Card>
  );
}

function DriftLine({ drift: { name, variants } }: { drift: CrdDrift }) {
  const rows = { kind: CRDS, q: `name:${quoteValue(name)}` };
  return (
    <li className="flex flex-wrap items-baseline gap-x-4 pt-1.5">
      <RowsLink rows={rows} className="font-medium wrap-anywhere">
        {name}
      </RowsLink>
      {variants.map(({ versions, clusters }) => (
        <RowsLink
          key={versions}
          rows={rows}
          within={{ cluster: clusters }}
          title={clusters.join(', ')}
          className="wrap-anywhere text-muted"
        >
          <code className="text-xs text-ink">{versions || 'none'}</code> in{' '}
          {clusters.length > 1 ? countOf(clusters.length, 'cluster') : clusters[0]}
        </RowsLink>
      ))}
    </li>
  );
}
