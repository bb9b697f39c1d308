import { countOf, formatCount } from '@/components/ui/format';
import type { ExecResult } from '@/lib/api/features/exec';
import type { PodTarget } from '@/lib/api/features/terminals';

/** The pods that gave one result. */
export interface Group extends Omit<ExecResult, 'target' | 'container'> {
  pods: PodTarget[];
}

/** A thousand different outputs could hold a gigabyte. Past this, only the start of a new one is kept. */
const MOST_CHARACTERS = 32_000_000;
const KEPT_CHARACTERS = 4000;

/** Adds a result to the group that has the same output and exit code. The largest group comes first. */
export function withResult(groups: Group[], { target, container, ...result }: ExecResult): Group[] {
  const same = groups.find(({ digest }) => digest === result.digest);
  const others = groups.filter((group) => group !== same);
  const held = groups.reduce((sum, { stdout, stderr }) => sum + stdout.length + stderr.length, 0);
  const first = same ?? { ...(held > MOST_CHARACTERS ? shortened(result) : result), pods: [] };
  return [...others, { ...first, pods: [...first.pods, target] }].sort(
    (left, right) =>
      right.pods.length - left.pods.length || left.digest.localeCompare(right.digest),
  );
}

function shortened<Result extends Omit<Group, 'pods'>>(result: Result): Result {
  const { stdout, stderr } = result;
  if (Math.max(stdout.length, stderr.length) <= KEPT_CHARACTERS) return result;
  // A slice would keep the whole text alive.
  const start = (text: string): string => structuredClone(text.slice(0, KEPT_CHARACTERS));
  return { ...result, stdout: start(stdout), stderr: start(stderr), truncated: true };
}

/** How the command went, as the end of a sentence that begins with it. */
export function describeGroups(groups: Group[]): string {
  const podsIn = (some: Group[]): number => some.reduce((sum, { pods }) => sum + pods.length, 0);
  const unknown = podsIn(groups.filter(({ mayBeRunning }) => mayBeRunning));
  const failed = podsIn(groups.filter(({ exitCode }) => exitCode !== 0)) - unknown;
  const all = countOf(podsIn(groups), 'pod');
  const problems = [
    failed > 0 && `failed in ${formatCount(failed)}`,
    unknown > 0 && `may still be running in ${formatCount(unknown)}`,
  ].filter(Boolean);
  return problems.length > 0 ? `${problems.join(' and ')} of ${all}.` : `succeeded in ${all}.`;
}

/** Splits a command that no shell will read. Quotes keep spaces in a word, and nothing else is special. */
export function splitWords(text: string): string[] {
  const QUOTED = /"([^"]*)"|'([^']*)'/g;
  if (/["']/.test(text.replace(QUOTED, ''))) throw new Error('A quote is not closed.');
  const words = text.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return words.map((word) => word.replace(QUOTED, '$1$2'));
}
