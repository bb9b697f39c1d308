import type { GeneratedFleet } from './fleet';
import { appName, noise, PODS_PER_WORKLOAD, podAt, suffix } from './generator/model';
import type { KnownPod, Question } from './oracle';

/** A word of three characters or more also matches a pod's node and status. */
function hasWord({ name, nodeName, isCrashing }: KnownPod, word: string): boolean {
  const cells = word.length < 3 ? [] : [nodeName, isCrashing ? 'crashloopbackoff' : 'running'];
  return [name, ...cells].some((text) => text.includes(word));
}

/** Each kind gives a different query in each `round`, so that caching answers would not help. */
function questionKinds({
  shape,
  pods,
}: GeneratedFleet): Record<string, (round: number) => Question> {
  const middle = (round: number): number => Math.floor(pods / 2) + round * 37;
  const kinds: Record<string, (round: number) => Question> = {
    'label selector'(round) {
      const app = appName(noise(round, 21) % (shape.podsPerCluster / PODS_PER_WORKLOAD));
      return {
        parameters: { labelSelector: `app=${app}`, limit: 100 + (round % 50) },
        passes: (pod) => pod.app === app,
      };
    },
    'part of a name, by age'(round) {
      const q =
        round % 2
          ? suffix(3, round, 22)
          : appName(round)
              .slice(1, 4 + (round % 5))
              .replace(/^-/, '');
      return { parameters: { q, sort: 'age' }, passes: (pod) => hasWord(pod, q) };
    },
    'restarts>4': (round) => ({
      parameters: { q: 'restarts>4', sort: '-restarts', offset: round },
      passes: (pod) => pod.restarts > 4,
    }),
    'middle page by name': (round) => ({
      parameters: { sort: 'name', offset: middle(round) },
      passes: () => true,
    }),
    'middle page by node': (round) => ({
      parameters: { sort: 'node', offset: middle(round) },
      passes: () => true,
    }),
  };
  if (!shape.uniqueLabels) return kinds;
  kinds['label selector'] = (round) => {
    const { name } = podAt(shape, noise(round, 23) % pods, 0);
    const key = 'statefulset.kubernetes.io/pod-name';
    if (round % 2) return { parameters: { labelSelector: key, offset: round }, passes: () => true };
    return { parameters: { labelSelector: `${key}=${name}` }, passes: (pod) => pod.name === name };
  };
  return kinds;
}

/** Returns `count` queries, taking the kinds in turn. */
export function mixedQuestions(
  fleet: GeneratedFleet,
  count: number,
): (Question & { kind: string })[] {
  const kinds = Object.entries(questionKinds(fleet));
  return Array.from({ length: count }, (_, index) => {
    const [kind, make] = kinds[index % kinds.length]!;
    return { kind, ...make(Math.floor(index / kinds.length)) };
  });
}
