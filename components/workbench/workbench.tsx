import { FileQuestion, Info } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { useKinds } from '@/components/fleet/kinds';
import { useScope } from '@/components/fleet/use-scope';
import { missingFrom, ruleToSave } from '@/components/interpreters/draft';
import { EvaluationNotice } from '@/components/interpreters/evaluation-notice';
import { HomeNotices } from '@/components/interpreters/home-notices';
import { interpretersHref } from '@/components/interpreters/links';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { StateMessage } from '@/components/ui/state-message';
import type { InterpreterList } from '@/lib/api/features/interpreters';
import { ruleOf } from '@/lib/api/features/rule';
import type { KubeObject } from '@/lib/kube/object';
import { DeleteDialog, DiscardDialog } from './confirmations';
import { DraftNotices } from './draft-notices';
import { OperationTabs } from './operation-tabs';
import { type Proposal, ReviewDialog } from './review/review-dialog';
import { RevisionsDialog } from './review/revisions-dialog';
import { RuleFields } from './rule-fields';
import { useSample } from './sample/use-sample';
import { kindsFor, mismatchOf } from './target-kinds';
import { useDraft } from './use-draft';
import { useOperation, useOrigin } from './use-workbench-url';
import { type DialogName, WorkbenchHeader } from './workbench-header';

interface Props {
  list: InterpreterList;
  saved: KubeObject | null;
}

export function Workbench({ list: { home, items, judging }, saved }: Props): ReactNode {
  const router = useRouter();
  const [scope] = useScope();
  const [origin, openSaved] = useOrigin();
  const [, setOperation] = useOperation();
  const savedRule = saved && ruleOf(saved);
  const { draft, isChanged, edit, discard } = useDraft(origin, savedRule);
  const rule = ruleToSave(draft);
  const kinds = kindsFor(rule.target, useKinds());
  const sample = useSample(kinds);
  const [dialog, setDialog] = useState<DialogName | Proposal | null>(null);

  const isNew = typeof origin !== 'string';
  const isMissing = !isNew && !saved && !isChanged;
  const listed = items.find(({ name }) => name === rule.name);
  const obstacle = isNew && listed ? `Another rule is named ${rule.name}.` : missingFrom(rule);
  const remark = obstacle || (draft.dialect === 'karmada' && mismatchOf(rule.target, kinds));
  const review = () => setDialog({ rule, base: draft.base });
  const close = () => setDialog(null);

  /** A roll-back leaves the draft alone. */
  function finish({ revision }: Partial<Proposal> = {}) {
    if (!revision) discard();
    close();
  }

  return (
    <>
      <WorkbenchHeader
        origin={origin}
        isChanged={isChanged}
        isSaved={saved !== null}
        onReview={(isNew || isChanged) && !obstacle ? review : null}
        onOpenDialog={setDialog}
      />
      <HomeNotices home={home} />
      <DraftNotices
        draft={draft}
        saved={savedRule}
        info={isNew ? undefined : listed}
        onCompare={review}
      />
      {isMissing ? (
        <StateMessage
          icon={FileQuestion}
          title="There is no rule of this name"
          actions={<Button onClick={() => setDialog('revisions')}>Show its revisions</Button>}
        >
          If it was deleted, you can restore it from a revision.
        </StateMessage>
      ) : (
        <>
          <RuleFields draft={draft} edit={edit} isNew={isNew} />
          <OperationTabs draft={draft} edit={edit} kinds={kinds} sample={sample} />
          {remark && (
            <Notice icon={Info} edge="top">
              {remark}
            </Notice>
          )}
        </>
      )}
      <EvaluationNotice judging={judging.filter(({ kind }) => listed?.kinds.includes(kind))} />

      {dialog === 'discard' && <DiscardDialog onDone={() => finish()} onClose={close} />}
      {dialog === 'delete' && (
        <DeleteDialog
          saved={saved}
          home={home}
          onDone={() => {
            discard();
            router.push(interpretersHref(scope, rule.name));
          }}
          onClose={close}
        />
      )}
      {dialog === 'revisions' && (
        <RevisionsDialog
          name={rule.name}
          saved={saved}
          onRollBack={(earlier, revision) =>
            setDialog({ rule: earlier, base: savedRule, revision })
          }
          onClose={close}
        />
      )}
      {dialog && typeof dialog === 'object' && (
        <ReviewDialog
          saved={saved}
          home={home}
          proposal={dialog}
          onSaved={() => {
            finish(dialog);
            if (isNew) openSaved(dialog.rule.name);
          }}
          onTakeTheirs={() => finish(dialog)}
          onTry={(row, purpose) => {
            sample.pick(row);
            setOperation(purpose ?? 'InterpretHealth');
            close();
          }}
          onClose={close}
        />
      )}
    </>
  );
}
