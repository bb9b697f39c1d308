import { Check, ChevronDown, TriangleAlert } from 'lucide-react';
import Link from 'next/link';
import { DropdownMenu } from 'radix-ui';
import { memo, type ReactNode } from 'react';
import { objectHref } from '@/components/fleet/links';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import type { OwnerWarning, RevisionChoice } from '@/lib/api/features/actions';
import type { ObjectRequest } from '@/lib/api/parameters';
import { FIELD_MANAGER } from '@/lib/api/values/actions';
import { DrainPods } from './drain-pods';
import { LineDiff } from './line-diff';
import { isSettled, type Line } from './lines';
import { StateBadge } from './state-badge';

/** A line diff, and the clusters in which the object has those changes. The first of them shows it. */
export interface SharedDiff {
  text: string;
  clusters: string[];
}

interface Props {
  line: Line;
  diff: SharedDiff | undefined;
  /** Given where the targets are of several kinds. */
  kindName?: string;
  /** True until the run starts. Only then may the user choose another revision. */
  isInReview: boolean;
  /** The heading already says why it was not tried. */
  hidesMessage: boolean;
  onRevise?: (revision: string) => void;
}

export const TargetLine = memo(function TargetLine(props: Props) {
  const { line, diff, kindName, isInReview, hidesMessage, onRevise } = props;
  const { target, state, message, warnings, revisions = [], conflicts = [], pods = [] } = line;
  const isOpen = state === 'ready' || state === 'conflict';
  return (
    <li className="grid grid-cols-1 gap-1.5 py-1.5 pr-4 pl-7.5 wrap-anywhere">
      <div className="flex items-start gap-3">
        <p className="min-w-0 flex-1">
          {kindName && <span className="text-muted">{kindName} </span>}
          {target.namespace && <span className="text-muted">{target.namespace}/</span>}
          <span className="mr-2 font-medium">{target.name}</span>{' '}
          {!hidesMessage && <span className="text-muted">{message}</span>}
          {target.job && isSettled(line) && (
            <>
              {' '}
              <ObjectLink object={{ ...target, kind: 'jobs.batch', name: target.job }}>
                Open the Job
              </ObjectLink>
            </>
          )}
        </p>
        {state !== 'chosen' && <StateBadge state={state} isUnhealthy={line.isUnhealthy} />}
      </div>
      {isOpen && conflicts.length > 0 && (
        <ul aria-label="Conflicts" className="text-xs">
          {conflicts.map(({ field, manager, fingerprint }) => (
            <li key={fingerprint}>
              <code className="font-mono">{field}</code>{' '}
              <FieldOwner manager={manager} isTaken={target.fingerprints?.includes(fingerprint)} />
            </li>
          ))}
        </ul>
      )}
      {(isOpen || isSettled(line)) &&
        warnings.map((warning) => <Warning key={warning.message} {...warning} />)}
      {isOpen && diff?.text && <Diff diff={diff} cluster={target.cluster} />}
      {isInReview && state !== 'done' && revisions.length > 1 && (
        <RevisionMenu chosen={target.revision} revisions={revisions} onChoose={onRevise} />
      )}
      {pods.length > 0 && state !== 'skipped' && (
        <DrainPods node={target} pods={pods} isForecast={isInReview} />
      )}
    </li>
  );
});

function FieldOwner({ manager, isTaken }: { manager: string; isTaken?: boolean }): ReactNode {
  if (manager === FIELD_MANAGER) {
    return (
      <span className="text-muted">
        was changed by an edit or action in Fleetglass{isTaken && ', and would be overwritten'}
      </span>
    );
  }
  return (
    <>
      <span className="text-muted">{isTaken ? 'would be taken from' : 'is owned by'}</span>{' '}
      {manager}
    </>
  );
}

const NAMED_CLUSTERS = 6;

function Diff({
  diff: { text, clusters },
  cluster,
}: {
  diff: SharedDiff;
  cluster: string;
}): ReactNode {
  if (cluster !== clusters[0]) {
    return <p className="text-xs text-muted">The same change as in {clusters[0]}.</p>;
  }
  const rest = clusters.length - NAMED_CLUSTERS;
  const names =
    clusters.slice(0, NAMED_CLUSTERS).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
  return (
    <LineDiff
      text={text}
      caption={
        clusters.length > 1 ? `The same in ${clusters.length} clusters: ${names}` : undefined
      }
    />
  );
}

function Warning({ message, owner }: OwnerWarning): ReactNode {
  return (
    <p className="flex gap-2 rounded-md bg-warn-soft px-2 py-1">
      <TriangleAlert className="mt-[3px] text-warn" />
      <span>
        {message} {owner && <ObjectLink object={owner}>Open {owner.name}</ObjectLink>}
      </span>
    </p>
  );
}

/** Opens a new tab, so that the dialog stays. */
function ObjectLink({
  object,
  children,
}: {
  object: ObjectRequest;
  children: ReactNode;
}): ReactNode {
  return (
    <Link
      href={objectHref(object.kind, object, { cluster: [], namespace: [] })}
      target="_blank"
      prefetch={false}
      className="underline underline-offset-2"
    >
      {children}
    </Link>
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
