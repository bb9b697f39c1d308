import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { deleteAt, urlOf } from '@/components/data/http';
import { Button } from '@/components/ui/button';
import { countOf, formatClock } from '@/components/ui/format';
import { Modal } from '@/components/ui/modal';
import type { InterpreterInfo, InterpreterList } from '@/lib/api/features/interpreters';
import { WriteFooter } from './write-footer';

/** Lists the imports whose rules still exist, newest first, each with a button to remove it. */
export function EarlierImports({ list }: { list: InterpreterList }): ReactNode {
  const [toDelete, setToDelete] = useState<string>();
  const ids = [...new Set(list.items.flatMap(({ importedAt }) => importedAt ?? []))];
  const rulesOf = (id: string): InterpreterInfo[] =>
    list.items.filter(({ importedAt }) => importedAt === id);
  return (
    <>
      {ids.length > 0 && <h3 className="text-xs font-medium text-faint">Earlier imports</h3>}
      {ids
        .sort()
        .reverse()
        .map((id) => (
          <div key={id} className="flex items-center gap-3">
            <time dateTime={id} className="shrink-0 tabular-nums">
              {formatClock(id)}
            </time>
            <span className="min-w-0 flex-1 truncate text-muted">
              {countOf(rulesOf(id).length, 'rule')}: {rulesOf(id)[0]?.name}
              {rulesOf(id).length > 1 && ', …'}
            </span>
            <Button
              aria-label={`Remove the import of ${formatClock(id)}`}
              disabled={list.home.refusal !== ''}
              onClick={() => setToDelete(id)}
            >
              Remove…
            </Button>
          </div>
        ))}
      {toDelete && (
        <RemoveDialog
          id={toDelete}
          rules={rulesOf(toDelete)}
          home={list.home}
          onClose={() => setToDelete(undefined)}
        />
      )}
    </>
  );
}

interface RemoveProps extends Pick<InterpreterList, 'home'> {
  id: string;
  rules: InterpreterInfo[];
  onClose: () => void;
}

function RemoveDialog({ id, rules, home, onClose }: RemoveProps): ReactNode {
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => deleteAt(urlOf('/api/interpret/import', { id })),
    onSuccess: onClose,
  });
  return (
    <Modal
      title={`Remove the import of ${formatClock(id)}?`}
      onClose={onClose}
      className="max-w-lg"
    >
      <div tabIndex={0} className="min-h-0 overflow-auto p-4 wrap-anywhere">
        <p className="mb-2 text-muted">
          The rules that it added are deleted, and those that it replaced are put back. A rule that
          has been edited since stays.
        </p>
        {rules.map(({ name }) => name).join(', ')}
      </div>
      <WriteFooter home={home} error={error} onCancel={onClose}>
        <Button variant="danger" aria-busy={isPending} onClick={() => isPending || mutate()}>
          Remove {countOf(rules.length, 'rule')}
        </Button>
      </WriteFooter>
    </Modal>
  );
}
