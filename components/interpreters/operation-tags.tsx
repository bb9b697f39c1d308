import type { ReactNode } from 'react';
import { Tag } from '@/components/ui/tag';
import type { Purpose } from '@/lib/api/features/interpreter-operations';
import type { InterpreterInfo } from '@/lib/api/features/interpreters';
import { PURPOSE_ORDER, PURPOSE_TEXTS } from './purposes';

interface Props {
  operations: Purpose[];
  shadowed?: InterpreterInfo['shadowed'];
}

export function OperationTags({ operations, shadowed = [] }: Props): ReactNode {
  return (
    <div className="flex flex-wrap gap-1">
      {PURPOSE_ORDER.filter((purpose) => operations.includes(purpose)).map((purpose) => {
        const { title } = PURPOSE_TEXTS[purpose];
        const by = shadowed.find(({ operation }) => operation === purpose)?.by;
        return (
          <Tag key={purpose}>
            {by ? (
              <span className="text-muted">
                <s>{title}</s> shadowed by {by}
              </span>
            ) : (
              title
            )}
          </Tag>
        );
      })}
    </div>
  );
}
