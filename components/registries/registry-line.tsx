import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '@/components/ui/button';
import type { RegistryInfo } from '@/lib/api/features/registries';
import { Names } from './names';

interface Props {
  registry: RegistryInfo;
  onEdit: () => void;
  onDelete: () => void;
}

export function RegistryLine({ registry, onEdit, onDelete }: Props): ReactNode {
  const { name, problem, clusters, selectors, notes } = registry;
  const kinds = selectors.map(({ kind, namespace }) =>
    namespace ? `${kind} in ${namespace}` : kind,
  );
  return (
    <li className="flex items-start gap-4 border-t border-line-soft pr-3 pl-4 hover:bg-panel">
      <button
        type="button"
        title={name}
        onClick={onEdit}
        className="link h-8 w-48 shrink-0 truncate text-left font-medium"
      >
        {name}
      </button>
      <div className="min-w-0 flex-1 py-1.5 wrap-anywhere">
        {problem ? (
          <p>
            <strong className="font-semibold text-bad">Not in force.</strong> {problem}
          </p>
        ) : (
          <p>
            {kinds.length > 0 ? <Names names={kinds} most={5} /> : 'Nothing'}
            <span className="text-muted"> from </span>
            {clusters.length > 0 ? <Names names={clusters} /> : 'no cluster'}
          </p>
        )}
        {notes.length > 0 && <p className="text-xs text-muted">{notes.join(' ')}</p>}
      </div>
      <div className="py-0.5">
        <IconButton icon={Trash2} label={`Delete ${name}`} onClick={onDelete} />
      </div>
    </li>
  );
}
