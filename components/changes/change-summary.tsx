import type { ReactNode } from 'react';
import { HEALTH_LOOKS } from '@/components/fleet/health';
import type { Change, FieldChange } from '@/lib/api/features/changes';
import type { HealthStatus } from '@/lib/api/window';
import { fieldLabel } from './field-label';

export function textOf(value: unknown): string {
  if (value === null) return 'none';
  return typeof value === 'string' && value !== '' ? value : JSON.stringify(value);
}

/** Ranks fields for the summary: an image is the most informative, and metadata the least. */
function weightOf({ path }: FieldChange): number {
  return path.endsWith('.image') ? 2 : path.includes('metadata.') ? 0 : 1;
}

/** Image names differ at their end, so the path that both share is left out. */
function withoutSharedStart({ before, after }: FieldChange): string[] {
  const texts = [textOf(before), textOf(after)];
  const [one = '', other = ''] = texts;
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared++;
  const start = Math.max(one.lastIndexOf('/', shared - 1), one.lastIndexOf('\n', shared - 1)) + 1;
  return texts.map((text) => text.slice(shared > 0 ? start : 0).split('\n')[0]!);
}

/** Summarises a change in one line. */
export function ChangeSummary({
  change: { type, fields, moreFields },
}: {
  change: Change;
}): ReactNode {
  const [first, second] = fields;
  if (!first) return null;
  if (type === 'warning') {
    return (
      <>
        {textOf(first.after)} <span className="text-muted">{textOf(second?.after ?? '')}</span>
      </>
    );
  }
  if (type === 'health') {
    const status = first.after as HealthStatus;
    return (
      <>
        <span className="text-muted">{textOf(first.before)} → </span>
        <span className={HEALTH_LOOKS[status].text}>{status}</span>{' '}
        <span className="text-muted">{`${second?.after ?? ''}`}</span>
      </>
    );
  }
  const main = fields.toSorted((one, other) => weightOf(other) - weightOf(one))[0]!;
  const [before, after] = withoutSharedStart(main);
  const others = fields.length + moreFields - 1;
  return (
    <>
      <span className="text-muted">{fieldLabel(main.path)} </span>
      <code className="text-xs">
        <span className="text-muted">{before} → </span>
        {after}
      </code>
      {others > 0 && <span className="text-xs text-faint"> and {others} more</span>}
    </>
  );
}
