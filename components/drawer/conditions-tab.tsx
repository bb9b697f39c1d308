import { ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import { Age } from '@/components/ui/age';
import { StateMessage } from '@/components/ui/state-message';
import { Tag } from '@/components/ui/tag';
import { type KubeObject, valueAt } from '@/lib/kube/object';
import { toYaml } from '@/lib/yaml/writer';
import { conditionsOf } from './object-parts';

/** A status has no colour, because True is good for Ready and bad for DiskPressure. */
export default function ConditionsTab({ object }: { object: KubeObject }): ReactNode {
  const conditions = conditionsOf(object);
  const raw = valueAt(object, 'status', 'conditions') ?? [];

  if (!Array.isArray(raw) || raw.length !== conditions.length) {
    return (
      <div className="p-4">
        <p className="text-muted">
          These conditions are not in the usual format, so they are shown as YAML:
        </p>
        <pre className="mt-2 text-xs wrap-anywhere whitespace-pre-wrap">{toYaml(raw)}</pre>
      </div>
    );
  }
  if (conditions.length === 0) {
    return (
      <StateMessage icon={ListChecks} title="No conditions">
        This object’s status has no conditions.
      </StateMessage>
    );
  }
  return (
    <ul className="divide-y">
      {conditions.map(({ type, status, reason, message, changedAt }, index) => (
        <li key={index} className="px-4 py-2.5">
          <div className="flex items-center gap-2">
            <span className="font-medium wrap-anywhere">{type}</span>
            {status && <Tag>{status}</Tag>}
            <span className="ml-auto text-xs text-faint">
              {changedAt && <Age time={changedAt} ago />}
            </span>
          </div>
          <p className="wrap-anywhere text-muted">{[reason, message].filter(Boolean).join(': ')}</p>
        </li>
      ))}
    </ul>
  );
}
