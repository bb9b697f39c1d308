import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { Button, buttonClass } from '@/components/ui/button';
import { ConfirmationField } from '@/components/ui/inputs/confirmation-field';
import { countOf, formatCount } from '@/components/ui/format';
import { ModalFooter } from '@/components/ui/modal';
import type { ActionTarget, ActionType } from '@/lib/api/features/actions';
import { DrainOptions } from './forms/drain-options';
import { WaveEditor } from './forms/wave-editor';
import { isSettled, nodesLeftCordoned } from './lines';
import { lookOf } from './looks';
import type { ActionFlow } from './use-action-flow';

interface Props {
  flow: ActionFlow;
  type: ActionType;
  canGoBack: boolean;
  onClose: () => void;
  onUncordon?: (nodes: ActionTarget[]) => void;
}

/** The dialog's buttons for the phases after the form. */
export function FlowFooter(props: Props): ReactNode {
  const { flow, type, canGoBack, onClose, onUncordon } = props;
  const { phase, action, lines, error } = flow;
  if (phase === 'review' || phase === 'revising') return <ReviewFooter {...props} />;
  if (phase === 'running') return <RunningFooter {...props} />;
  const left = lines.filter((line) => !isSettled(line)).length;
  const cordoned = phase === 'ended' ? nodesLeftCordoned(lines) : [];
  const canRetry = phase !== 'checking' && action && left > 0;
  return (
    <ModalFooter error={error}>
      {phase === 'ended' && (
        <Link href="/audit" target="_blank" prefetch={false} className={buttonClass('ghost')}>
          Audit log
        </Link>
      )}
      {phase === 'ended' && canGoBack && <Button onClick={flow.back}>Back</Button>}
      {onUncordon && cordoned.length > 0 && (
        <Button onClick={() => onUncordon(cordoned)}>
          Uncordon {countOf(cordoned.length, 'node')}
        </Button>
      )}
      <Button
        autoFocus
        variant={phase === 'ended' && !canRetry ? 'primary' : 'outline'}
        onClick={onClose}
      >
        {phase === 'ended' ? 'Done' : 'Cancel'}
      </Button>
      {canRetry && (
        <Button variant="primary" onClick={() => flow.check(action)}>
          Retry {countOf(left, type === 'drain' ? 'node' : 'object')}
        </Button>
      )}
    </ModalFooter>
  );
}

function RunningFooter({ flow, type }: Props): ReactNode {
  const { isCancelled, isAskingToStop } = flow;
  const isDrain = type === 'drain';
  const stop = isDrain ? 'Stop the drain' : 'Cancel the rest';
  return (
    <ModalFooter>
      {isAskingToStop && (
        <>
          <p role="alert" className="flex-1 font-medium">
            {isDrain
              ? 'Stop the drain? Cordoned nodes stay cordoned.'
              : 'Cancel the rest of the run? Nothing is rolled back.'}
          </p>
          <Button autoFocus onClick={flow.keepGoing}>
            Keep going
          </Button>
        </>
      )}
      <Button
        autoFocus
        variant={isAskingToStop ? 'danger' : 'outline'}
        aria-busy={isCancelled}
        onClick={flow.cancel}
      >
        {isCancelled ? 'Stopping after this write…' : stop}
      </Button>
    </ModalFooter>
  );
}

function ReviewFooter({ flow, type, canGoBack, onClose }: Props): ReactNode {
  const { action, lines, confirmation, error } = flow;
  // Until the new dry run returns, the lines describe what was chosen before.
  const isOutdated = flow.phase === 'revising';
  const [typed, setTyped] = useState('');
  const { title, verb = title, isDestructive } = lookOf(type, lines[0]?.target.kind);
  const noun = type === 'drain' ? 'node' : 'object';
  const count = (...states: string[]) => lines.filter(({ state }) => states.includes(state)).length;
  const ready = count('ready');
  const refused = count('failed', 'conflict');
  const contested = lines.flatMap(({ state, conflicts = [] }) =>
    state === 'conflict' ? conflicts : [],
  ).length;
  const isConfirmed = !confirmation || typed.trim() === confirmation.phrase;
  const amount =
    refused > 0
      ? `${formatCount(ready)} of ${countOf(ready + refused, noun)}`
      : countOf(ready, noun);
  return (
    <form
      className="shrink-0"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isOutdated) flow.apply(typed);
      }}
    >
      {action?.type === 'drain' && <DrainOptions flow={flow} action={action} />}
      {ready > 0 && <WaveEditor flow={flow} />}
      {confirmation && (
        <ConfirmationField confirmation={confirmation} typed={typed} onType={setTyped} />
      )}
      <ModalFooter error={error}>
        <Button autoFocus={!confirmation} onClick={canGoBack ? flow.back : onClose}>
          {canGoBack ? 'Back' : 'Cancel'}
        </Button>
        {refused > 0 && (
          <Button disabled={isOutdated} onClick={() => flow.check(action!)}>
            Check again
          </Button>
        )}
        {action?.type === 'edit' && count('conflict') > 0 && (
          <Button onClick={() => flow.check({ ...action, overwrite: true })}>Use my values</Button>
        )}
        {action?.type === 'set-value' && count('conflict') > 0 && (
          <Button onClick={() => flow.check({ ...action, base: undefined })}>Use my value</Button>
        )}
        {type === 'apply' && contested > 0 && (
          <Button disabled={isOutdated} onClick={flow.takeOver}>
            Take over {countOf(contested, 'field')}
          </Button>
        )}
        {ready > 0 && (
          <Button
            type="submit"
            variant={isDestructive ? 'danger' : 'primary'}
            disabled={!isConfirmed || isOutdated}
          >
            {verb} {amount}
          </Button>
        )}
      </ModalFooter>
    </form>
  );
}
