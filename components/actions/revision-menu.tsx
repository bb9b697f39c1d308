import { Check, ChevronDown } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactNode } from 'react';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import type { RevisionChoice } from '@/lib/api/features/actions';

interface Props {
  chosen: string | undefined;
  revisions: RevisionChoice[];
  /** Undefined while the dry run of the last choice is in flight. */
  onChoose?: (revision: string) => void;
}

/**
 * Lets an undo go back to an older revision, which is needed once a bad release has been restarted.
 */
export function RevisionMenu({ chosen, revisions, onChoose }: Props): ReactNode {
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger asChild>
        <Button className="justify-self-start">
          Choose a revision
          <ChevronDown className="text-muted" />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="start"
          sideOffset={6}
          collisionPadding={16}
          className="floating max-h-(--radix-popper-available-height) max-w-[min(40rem,90vw)] overflow-y-auto p-1"
        >
          <DropdownMenu.RadioGroup value={chosen} onValueChange={onChoose}>
            {revisions.map(({ name, number, createdAt, images }) => (
              <DropdownMenu.RadioItem
                key={name}
                value={name}
                disabled={!onChoose}
                className="menu-item h-auto! py-1.5 outline-none data-disabled:opacity-50 data-highlighted:bg-hover"
              >
                <Check className={name === chosen ? 'text-accent' : 'invisible'} />
                <span className="min-w-0">
                  Revision {number}{' '}
                  <span className="text-xs text-muted">
                    · <Age time={createdAt} ago />
                  </span>{' '}
                  <code className="block text-xs wrap-anywhere text-muted">
                    {images.join(', ')}
                  </code>
                </span>
              </DropdownMenu.RadioItem>
            ))}
          </DropdownMenu.RadioGroup>
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
