import type { ComponentProps, ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { ModalFooter } from '@/components/ui/modal';
import type { RuleHome } from '@/lib/api/features/interpreters';
import { WriteWarning } from './home-notices';

interface Props extends ComponentProps<typeof ModalFooter> {
  home: RuleHome;
  onCancel(): void;
}

/** The footer of a dialog that writes rules or registries. Its child is the button that writes. */
export function WriteFooter({ home, error, onCancel, children }: Props): ReactNode {
  return (
    <>
      <WriteWarning home={home} />
      <ModalFooter error={error}>
        <Button variant="ghost" onClick={onCancel}>
          Cancel
        </Button>
        {children}
      </ModalFooter>
    </>
  );
}
