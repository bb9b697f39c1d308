import { textAt, valueAt, type KubeObject } from '@/lib/kube/object';

/** The five characters that the API server adds to a `generateName`, of which it keeps 58. */
const SUFFIX = '[bcdfghjklmnpqrstvwxz24-9]{5}';
const LONGEST_PREFIX = 58;

/** A run of characters of one class. */
interface Run {
  characters: string;
  least: number;
  most: number;
}

/** A pod-template-hash is a 32-bit number, whose digits are written with these characters. */
const TEMPLATE_HASH: Run = { characters: '[4-9bcdf]', least: 6, most: 10 };
/** A CronJob names each Job after its scheduled time, in minutes since 1970. */
const SCHEDULED_MINUTE = '[0-9]{8}';
const INDEX = '[0-9]+';

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** The names that are generated from `OWNER-`. */
function generatedBy(owner: string): string {
  return escapePattern(`${owner}-`.slice(0, LONGEST_PREFIX)) + SUFFIX;
}

/** The names that are generated from `OWNER-RUN-`, which a long name cuts short. */
function generatedThrough(owner: string, { characters, least, most }: Run): string {
  const room = LONGEST_PREFIX - `${owner}-`.length;
  if (room <= 0) return generatedBy(owner);
  const endings = [
    ...(least < room ? [`${characters}{${least},${Math.min(most, room - 1)}}-`] : []),
    ...(most >= room ? [`${characters}{${room}}`] : []),
  ];
  return `${escapePattern(owner)}-(${endings.join('|')})${SUFFIX}`;
}

function isIndexed(jobSpec: unknown): boolean {
  return textAt(jobSpec, 'completionMode') === 'Indexed';
}

/**
 * A regular expression for the whole names of a workload's pods, past ones included. cAdvisor's
 * series say nothing else of a pod's owner. `web` does not match the pods of `web-api`.
 */
export function podNamePattern(kind: string, workload: KubeObject, replicaSets: string[]): string {
  const { name } = workload.metadata;
  const own = escapePattern(name);
  switch (kind) {
    case 'deployments.apps': {
      const usual = generatedThrough(name, TEMPLATE_HASH);
      // A ReplicaSet may have a short hash, or have been adopted under any name.
      const isUsual = (set: string): boolean =>
        new RegExp(`^${usual}$`).test(`${`${set}-`.slice(0, LONGEST_PREFIX)}bbbbb`);
      return [usual, ...replicaSets.filter((set) => !isUsual(set)).map(generatedBy)].join('|');
    }
    case 'statefulsets.apps':
      return `${own}-${INDEX}`;
    case 'cronjobs.batch': {
      const spec = valueAt(workload, 'spec', 'jobTemplate', 'spec');
      if (isIndexed(spec)) return `${own}-${SCHEDULED_MINUTE}-${INDEX}-${SUFFIX}`;
      return generatedThrough(name, { characters: '[0-9]', least: 8, most: 8 });
    }
    default:
      return isIndexed(workload.spec) ? `${own}-${INDEX}-${SUFFIX}` : generatedBy(name);
  }
}
