import { CircleAlert, History, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { hasCode } from '@/components/data/http';
import { sameRule } from '@/components/interpreters/draft';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { Segments } from '@/components/ui/inputs/segments';
import { Modal, ModalFooter } from '@/components/ui/modal';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { useRevisions } from '@/components/workbench/use-saved-rule';
import type { Revision } from '@/lib/api/features/interpreters';
import { type Rule, ruleOf } from '@/lib/api/features/rule';
import type { KubeObject } from '@/lib/kube/object';
import { RuleDiff } from './rule-diff';

const COMPARISONS = { changed: 'What it changed', back: 'What rolling back would change' };

interface Props {
  name: string;
  saved: KubeObject | null;
  onRollBack: (rule: Rule, revision: number) => void;
  onClose: () => void;
}

export function RevisionsDialog({ name, saved, onRollBack, onClose }: Props): ReactNode {
  const { data, error, refetch } = useRevisions(name, saved?.metadata.resourceVersion ?? '');

  function content() {
    if (data?.items.length) {
      return (
        <Revisions items={data.items} current={saved && ruleOf(saved)} onRollBack={onRollBack} />
      );
    }
    if (!data && !error) return <Loading title="Loading the revisions" />;
    if (!error || hasCode(error, 'not-found')) {
      return (
        <StateMessage icon={History} title="No revisions">
          No version of this rule has been seen.
        </StateMessage>
      );
    }
    const retry = <Button onClick={() => void refetch()}>Try again</Button>;
    return (
      <StateMessage icon={CircleAlert} title="The revisions cannot be read" actions={retry}>
        {error.message}
      </StateMessage>
    );
  }

  return (
    <Modal title={`Revisions of ${name}`} onClose={onClose} className="h-[38rem] max-w-4xl">
      {content()}
    </Modal>
  );
}

const stateAfter = (revision: Revision | undefined) =>
  revision && !revision.deleted ? ruleOf(revision.object) : null;

interface ListProps extends Pick<Props, 'onRollBack'> {
  items: Revision[];
  current: Rule | null;
}

function Revisions({ items, current, onRollBack }: ListProps) {
  const [number, setNumber] = useState<number>();
  const [comparison, setComparison] = useState<keyof typeof COMPARISONS>('changed');
  const index = Math.max(
    0,
    items.findIndex(({ revision }) => revision === number),
  );
  const chosen = items[index];
  if (!chosen) return null;
  const rule = ruleOf(chosen.object);

  return (
    <>
      <div className="flex min-h-0 flex-1 max-sm:flex-col">
        <ul
          aria-label="Revisions"
          className="shrink-0 overflow-auto p-2 max-sm:flex max-sm:border-b sm:w-56 sm:border-r"
        >
          {items.map(({ revision, at, deleted }, place) => (
            <li key={revision} className="shrink-0">
              <button
                type="button"
                aria-pressed={place === index}
                onClick={() => setNumber(revision)}
                className="w-full rounded-md px-2 py-1.5 text-left hover:bg-hover aria-pressed:bg-accent-soft"
              >
                <span className="block font-medium">Revision {revision}</span>{' '}
                <span className="text-xs text-muted">
                  <Age time={at} ago />
                  {deleted ? ' · deleted' : place === 0 && current && ' · current'}
                </span>
              </button>
            </li>
          ))}
        </ul>
        <div className="min-h-0 min-w-0 flex-1 overflow-auto p-2 sm:p-4">
          <div className="mb-3 flex overflow-x-auto">
            <Segments
              label="Comparison"
              titles={COMPARISONS}
              value={comparison}
              onChange={setComparison}
            />
          </div>
          {comparison === 'changed' ? (
            <RuleDiff before={stateAfter(items[index + 1])} after={stateAfter(chosen)} />
          ) : (
            <RuleDiff before={current} after={rule} />
          )}
        </div>
      </div>
      <ModalFooter>
        <Button
          variant="primary"
          disabled={sameRule(rule, current)}
          onClick={() => onRollBack(rule, chosen.revision)}
        >
          <Undo2 />
          Roll back to revision {chosen.revision}…
        </Button>
      </ModalFooter>
    </>
  );
}
