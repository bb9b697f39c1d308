import { Check, ChevronDown, TriangleAlert } from 'lucide-react';
import Link from 'next/link';
import { DropdownMenu } from 'radix-ui';
import { memo, type ReactNode } from 'react';
import { objectHref } from '@/components/fleet/links';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import type { FieldDiff, OwnerWarning, RevisionChoice } from '@/lib/api/features/actions';
import type { Line } from './lines';
import { StateBadge } from './state-badge';

interface Props {
  line: Line;
  /** True until the run starts. Only then may the user choose another revision. */
  isInReview: boolean;
  onRevise?: (revision: string) => void;
}

export const TargetLine = memo(function TargetLine({ line, isInReview, onRevise }: Props) {
  const { target, state, message, changes, warnings, revisions = [] } = line;
  return (
    <li className="grid grid-cols-1 gap-1.5 py-1.5 pr-4 pl-7.5 wrap-anywhere">
      <div className="flex items-start gap-3">
        <p className="min-w-0 flex-1">
          {target.namespace && <span className="text-muted">{target.namespace}/</span>}
          <span className="mr-2 font-medium">{target.name}</span>{' '}
          <span className="text-muted">{message}</span>
        </p>
        {state !== 'chosen' && <StateBadge state={state} />}
      </div>
      {state === 'ready' && changes.length > 0 && <Diff changes={changes} />}
      {isInReview && state !== 'done' && revisions.length > 1 && (
        <RevisionMenu chosen={target.revision} revisions={revisions} onChoose={onRevise} />
      )}
      {(state === 'ready' || state === 'done') &&
        warnings.map((warning) => <Warning key={warning.message} {...warning} />)}
    </li>
  );
});

/** Lines have a sign as well as a tint. Green and red are kept for health. */
function Diff({ changes }: { changes: FieldDiff[] }): ReactNode {
  return (
    <dl className="divide-y divide-line-soft rounded-md border font-mono text-xs leading-5">
      {changes.map(({ path, before, after }, index) => (
        <div key={index} className="flex flex-wrap items-start gap-x-3 px-2 py-1">
          <dt className="text-muted">{path}</dt>
          <dd className="flex min-w-0 flex-wrap gap-1 whitespace-pre-wrap *:rounded *:px-1.5 *:no-underline">
            {before !== null && <del className="bg-hover text-muted">− {before}</del>}
            {after !== null && <ins className="bg-accent-soft">+ {after}</ins>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Warning({ message, owner }: OwnerWarning): ReactNode {
  return (
    <p className="flex gap-2 rounded-md bg-warn-soft px-2 py-1">
      <TriangleAlert className="mt-[3px] text-warn" />
      <span>
        {message}{' '}
        {owner && (
          <Link
            href={objectHref(owner.kind, owner, { cluster: [], namespace: [] })}
            target="_blank"
            prefetch={false}
            className="underline underline-offset-2"
          >
            Open {owner.name}
          </Link>
        )}
      </span>
    </p>
  );
}

interface RevisionMenuProps {
  chosen: string | undefined;
  revisions: RevisionChoice[];
  /** Undefined while the dry run of the last choice is in flight. */
  onChoose?: (revision: string) => void;
}

/**
 * Lets an undo go back to an older revision, which is needed once a bad release has been restarted.
 */
function RevisionMenu({ chosen, revisions, onChoose }: RevisionMenuProps): ReactNode {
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
