import { CircleX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { hasCode } from '@/components/data/http';
import { sameRule } from '@/components/interpreters/draft';
import { WriteFooter } from '@/components/interpreters/write-footer';
import { Button } from '@/components/ui/button';
import { Modal, ModalFooter } from '@/components/ui/modal';
import { useSaveRule } from '@/components/workbench/use-saved-rule';
import type { Purpose } from '@/lib/api/features/interpreter-operations';
import type { PreviewRow, RuleHome } from '@/lib/api/features/interpreters';
import { type Rule, ruleOf } from '@/lib/api/features/rule';
import type { KubeObject } from '@/lib/kube/object';
import { PreviewReport } from './preview-report';
import { RuleDiff } from './rule-diff';
import { isFinished, usePreview } from './use-preview';

/** A rule that is about to be saved. */
export interface Proposal {
  rule: Rule;
  /** The saved rule that the edit started from. */
  base: Rule | null;
  /** The revision to roll back to. Undefined when the draft is saved. */
  revision?: number;
}

interface Props {
  proposal: Proposal;
  saved: KubeObject | null;
  home: RuleHome;
  onSaved: () => void;
  onTakeTheirs: () => void;
  onTry: (row: PreviewRow, purpose?: Purpose) => void;
  onClose: () => void;
}

/**
 * Confirms every save. It first shows any conflict with a newer version, then the effect on the
 * fleet.
 */
export function ReviewDialog(props: Props): ReactNode {
  const { proposal, saved, onSaved, onTakeTheirs, onClose } = props;
  const { rule, revision } = proposal;
  const [accepted, accept] = useState(proposal.base);
  const save = useSaveRule(saved);
  const theirs = saved && ruleOf(saved);
  const isConflict = theirs && !sameRule(theirs, accepted) && !sameRule(theirs, rule);
  const title = revision ? `Roll ${rule.name} back to revision ${revision}` : `Save ${rule.name}`;

  function overwrite() {
    save.reset();
    accept(theirs);
  }

  return (
    <Modal title={title} onClose={onClose} className="max-w-4xl">
      {isConflict ? (
        <>
          <div tabIndex={0} className="min-h-0 overflow-auto p-4">
            <p role="alert" className="text-base font-semibold">
              Someone saved a newer version
            </p>
            <p className="mb-3 text-muted">
              Lines with − are theirs, and lines with + are yours.
              {!revision && ' Your draft is kept unless you take theirs.'}
            </p>
            <RuleDiff before={theirs} after={rule} />
          </div>
          <ModalFooter>
            <Button variant="ghost" onClick={onClose}>
              Keep editing
            </Button>
            <Button onClick={onTakeTheirs}>Take theirs</Button>
            <Button onClick={overwrite}>Overwrite with mine…</Button>
          </ModalFooter>
        </>
      ) : (
        <Effect
          {...props}
          error={save.error}
          isSaving={save.isPending}
          onSave={() => save.isPending || save.mutate(rule, { onSuccess: onSaved })}
        />
      )}
    </Modal>
  );
}

interface EffectProps extends Props {
  error: Error | null;
  isSaving: boolean;
  onSave: () => void;
}

function Effect({ proposal, saved, home, error, isSaving, onSave, onTry, onClose }: EffectProps) {
  const preview = usePreview(proposal.rule);
  const isRefused = hasCode(preview.error, 'bad-rule');
  const isKnown = isFinished(preview.data);
  const verb = proposal.revision ? 'Roll back' : 'Save';
  return (
    <>
      <div tabIndex={0} className="min-h-0 overflow-auto p-4">
        <section aria-label="Effect on the fleet" className="flex flex-col gap-2">
          {preview.error ? (
            <div role="alert" className="flex flex-col items-start gap-1.5">
              <p className="flex items-center gap-2 text-base font-semibold">
                <CircleX className="text-bad" />
                {isRefused ? 'This rule would be refused' : 'The preview failed'}
              </p>
              <p className="wrap-anywhere text-muted">{preview.error.message}</p>
              {!isRefused && <Button onClick={() => void preview.refetch()}>Try again</Button>}
            </div>
          ) : (
            <PreviewReport preview={preview.data} onTry={onTry} />
          )}
        </section>
        <h3 className="mt-5 mb-2 text-xs font-medium text-faint">Changes to the rule</h3>
        <RuleDiff before={saved && ruleOf(saved)} after={proposal.rule} />
      </div>
      <WriteFooter home={home} error={error} onCancel={onClose}>
        <Button
          variant={isKnown ? 'primary' : 'outline'}
          disabled={isRefused || home.refusal !== ''}
          aria-busy={isSaving}
          onClick={onSave}
        >
          {isKnown || isRefused ? verb : `${verb} without the preview`}
        </Button>
      </WriteFooter>
    </>
  );
}
