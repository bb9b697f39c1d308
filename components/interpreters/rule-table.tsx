import Link from 'next/link';
import { memo, type ReactNode } from 'react';
import { kindHref } from '@/components/fleet/links';
import { useScope, type Scope } from '@/components/fleet/use-scope';
import { countOf, formatCount, formatMilliseconds } from '@/components/ui/format';
import { Popover } from '@/components/ui/popover';
import type { InterpreterInfo } from '@/lib/api/features/interpreters';
import { DottedName } from './dotted-name';
import { DraftMark } from './draft-mark';
import { workbenchHref } from './links';
import { OperationTags } from './operation-tags';
import { needsAttention, RuleProblem } from './rule-problem';
import { TargetName } from './target-name';

export function RuleTable({ rules }: { rules: InterpreterInfo[] }): ReactNode {
  const [scope] = useScope();
  return (
    <table aria-label="Rules" className="w-full min-w-3xl table-fixed">
      <thead className="table-head">
        <tr className="h-8 *:px-4 *:font-medium">
          <th className="w-[22%]">Rule</th>
          <th className="w-[22%]">Target</th>
          <th>Operations</th>
          <th className="w-22 text-right">Objects</th>
          <th className="w-20 text-right">Errors</th>
          <th className="w-22 text-right">Per call</th>
        </tr>
      </thead>
      {rules.map((info) => (
        <RuleLines key={info.name} info={info} scope={scope} />
      ))}
    </table>
  );
}

const FIGURE = 'text-right whitespace-nowrap tabular-nums';
const NONE = <span className="text-faint">–</span>;

interface RuleLinesProps {
  info: InterpreterInfo;
  scope: Scope;
}

/** Memoised, so that typing in the filter does not render hundreds of rules again. */
const RuleLines = memo(function RuleLines({ info, scope }: RuleLinesProps) {
  const { name, target, operations, shadowed, note, errors, calls, millisecondsPerCall } = info;
  return (
    <tbody aria-label={name} className="border-b border-line-soft hover:bg-panel">
      <tr className="align-top *:px-4 *:py-2">
        <th scope="row" className="text-left font-medium wrap-anywhere">
          <Link
            href={workbenchHref({ rule: name }, scope)}
            prefetch={false}
            aria-label={name}
            className="mr-1 hover:text-accent hover:underline"
          >
            <DottedName name={name} />
          </Link>{' '}
          <DraftMark origin={name} />
        </th>
        <td>
          <TargetName target={target} />
          {note && <p className="text-xs wrap-anywhere text-muted">{note}</p>}
        </td>
        <td>
          <OperationTags operations={operations} shadowed={shadowed} />
        </td>
        <td className={FIGURE}>
          <Covered info={info} />
        </td>
        <td className={FIGURE}>{errors > 0 ? formatCount(errors) : NONE}</td>
        <td className={FIGURE} title={countOf(calls, 'call')}>
          {millisecondsPerCall === null ? NONE : formatMilliseconds(millisecondsPerCall)}
        </td>
      </tr>
      {needsAttention(info) && (
        <tr>
          <td colSpan={6} className="px-4 pb-2 text-xs">
            <RuleProblem info={info} />
          </td>
        </tr>
      )}
    </tbody>
  );
});

/** The count covers the whole fleet, so its links drop the scope. */
function Covered({ info: { kinds, objects, isWithheld } }: { info: InterpreterInfo }) {
  const [first] = kinds;
  if (first === undefined || isWithheld) return NONE;
  const count = formatCount(objects);
  const title = objects > 0 ? undefined : 'Only objects that are cached are counted';
  if (kinds.length === 1) {
    return (
      <Link href={kindHref(first, {})} prefetch={false} title={title} className="link">
        {count}
      </Link>
    );
  }
  const trigger = (
    <button type="button" title={title} className="link">
      {count}
    </button>
  );
  return (
    <Popover label="Kinds covered" trigger={trigger} align="end">
      <ul className="overflow-auto p-1">
        {kinds.map((kind) => (
          <li key={kind}>
            <Link href={kindHref(kind, {})} prefetch={false} className="menu-item hover:bg-hover">
              {kind}
            </Link>
          </li>
        ))}
      </ul>
    </Popover>
  );
}
