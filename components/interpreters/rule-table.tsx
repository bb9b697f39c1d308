import type { ReactNode } from 'react';
import { useScope } from '@/components/fleet/use-scope';
import type { InterpreterInfo } from '@/lib/api/features/interpreters';
import { RuleLines } from './rule-lines';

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
