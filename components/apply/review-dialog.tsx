import type { ReactNode } from 'react';
import { FlowFooter } from '@/components/actions/flow-footer';
import { describeTargets } from '@/components/actions/lines';
import { TargetList } from '@/components/actions/target-list';
import type { ActionFlow } from '@/components/actions/use-action-flow';
import { useLeavePrompt } from '@/components/hooks/use-leave-prompt';
import { Modal } from '@/components/ui/modal';

/** The dry run of an apply, and then its run. */
export function ReviewDialog({
  flow,
  onClose,
}: {
  flow: ActionFlow;
  onClose: () => void;
}): ReactNode {
  const isRunning = flow.phase === 'running';
  useLeavePrompt(isRunning);
  // The user must see the results of a run, so closing during one only interrupts it.
  const close = isRunning ? flow.interrupt : onClose;
  return (
    <Modal
      title={`Apply: ${describeTargets(flow.lines.map(({ target }) => target))}`}
      className="max-w-4xl"
      onClose={close}
    >
      <TargetList flow={flow} />
      <FlowFooter flow={flow} type="apply" canGoBack={false} onClose={close} />
    </Modal>
  );
}
