import type { ReactNode } from 'react';
import { kindTitle } from '@/components/fleet/kinds';
import { useKinds } from '@/components/fleet/use-kinds';
import { Button } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import type { SearchAnswer } from '@/lib/api/features/search';

interface Props {
  answer: SearchAnswer;
  q: string;
  onChange: (q: string) => void;
}

/** Shows the number of matches for each kind. Pressing one narrows the query to that kind. */
export function KindFacets({ answer, q, onChange }: Props): ReactNode {
  const kinds = useKinds();
  const terms = q.split(' ');
  return (
    <div className="flex shrink-0 items-center overflow-x-auto border-b px-4 py-1">
      <span role="status" className="mr-2 shrink-0 font-medium tabular-nums">
        {formatCount(answer.total)} {answer.total === 1 ? 'match' : 'matches'}
      </span>
      {Object.entries(answer.kinds).map(([id, count]) => {
        const info = kinds.find((one) => one.id === id);
        const term = `kind:${id}`;
        const isOn = terms.includes(term);
        const toggled = isOn ? terms.filter((one) => one !== term) : [...terms, term];
        return (
          <Button
            key={id}
            variant="ghost"
            title={id}
            aria-pressed={isOn}
            onClick={() => onChange(toggled.join(' '))}
          >
            {info ? kindTitle(info) : id}{' '}
            <span className="font-normal tabular-nums">{formatCount(count)}</span>
          </Button>
        );
      })}
    </div>
  );
}
