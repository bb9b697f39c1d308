import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { CircleX, OctagonPause, Play, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { postJson } from '@/components/data/http';
import { AdminOnly } from '@/components/fleet/admin-only';
import { Button } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import type { InterpreterInfo } from '@/lib/api/features/interpreters';
import { ruleUrl } from './links';

export function needsAttention({ problem, suspended, errors }: InterpreterInfo): boolean {
  return problem !== '' || suspended || errors > 0;
}

/** Shows the most serious problem of a saved rule. */
export function RuleProblem({ info }: { info: InterpreterInfo }): ReactNode {
  const { name, problem, suspended, errors, lastError } = info;
  const resume = useResume(name);
  if (!needsAttention(info)) return null;

  const [Icon, tone, title, cause] = problem
    ? [CircleX, 'text-bad', 'Not in effect.', problem]
    : suspended
      ? [
          OctagonPause,
          'text-bad',
          'Suspended after hitting its time or memory limit three times.',
          lastError,
        ]
      : [TriangleAlert, 'text-warn', `Fails on ${countOf(errors, 'object')}.`, lastError];
  return (
    <div className="flex items-center gap-2">
      <Icon className={tone} />
      <p className="line-clamp-3 min-w-0 wrap-anywhere">
        <strong className="font-medium">{title}</strong> <span className="text-muted">{cause}</span>{' '}
        {resume.error && <span role="alert">{resume.error.message}</span>}
      </p>
      {suspended && (
        <AdminOnly>
          <Button
            aria-label={`Resume ${name}`}
            aria-busy={resume.isPending}
            onClick={() => resume.isPending || resume.mutate()}
          >
            <Play />
            Resume
          </Button>
        </AdminOnly>
      )}
    </div>
  );
}

/** The result arrives in the next list of rules, not in the response. */
function useResume(name: string): UseMutationResult<void, Error, void> {
  return useMutation({
    mutationFn: async () => {
      await (await postJson(`${ruleUrl(name)}/resume`, {})).text();
    },
  });
}
