import { useClusterNames } from '@/components/fleet/cluster-name';
import { useCompletions } from '@/components/fleet/use-completions';
import { useScope } from '@/components/fleet/use-scope';
import { includesText } from '@/components/ui/format';
import { termFor } from '@/lib/formats/query-syntax';
import { parseImage } from '@/lib/kube/values/image';
import { BY_CLUSTER_NAME, guessImage, guessProduction, guessTeam } from './guesses';
import type { Choices } from './questions';

/** The fleet's values of a key. None of the keys used here starts reading a field path or usage. */
function useValues(kind: string, key: string, prefix: string): string[] {
  const [scope] = useScope();
  return useCompletions({ kind, key, prefix, ...scope }).map(({ value }) => value);
}

function useLabels(kind: string, key: string, prefix: string): string[] {
  return useValues(kind, key, prefix).map((value) => `${key}:${value}`);
}

function useImages(typed: string): string[] {
  return [...new Set(useValues('pods', 'image', typed).map((one) => parseImage(one).repository))];
}

function useTeamKeys(typed: string): string[] {
  const text = typed.split('=')[0]!;
  return [
    ...useLabels('pods', 'ns-label', text),
    ...useLabels('pods', 'label', text),
    ...(includesText('namespace', text) ? ['namespace'] : []),
  ];
}

/** Completions list keys until the text has an equals sign, so a plain word is sought in values. */
function useProductionTerms(typed: string): string[] {
  const text = typed.includes('=') ? typed : `=${typed}`;
  const clusters = useClusterNames().map((name) => termFor('cluster', name));
  return [
    ...useLabels('deployments.apps', 'cluster-label', text),
    ...useLabels('deployments.apps', 'ns-label', text),
    ...useLabels('deployments.apps', 'label', text),
    ...[BY_CLUSTER_NAME, ...clusters].filter((term) => includesText(term, typed)),
  ];
}

/** For each choice, the hook that lists what the fleet has for a search. */
export const OPTIONS: Record<keyof Choices, (typed: string) => string[]> = {
  image: useImages,
  team: useTeamKeys,
  production: useProductionTerms,
};

/** What the fleet's labels and images suggest, until the user chooses. */
export function useGuesses(): Choices {
  const labelled = useProductionTerms('pr').filter((term) => !term.startsWith('cluster:'));
  return {
    image: guessImage(useValues('pods', 'image', '')),
    team: guessTeam(useTeamKeys('')),
    production: guessProduction(labelled, useClusterNames()),
  };
}
