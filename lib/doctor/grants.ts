import { createHash } from 'node:crypto';
import { shellWord } from '@/lib/kube/kubectl-commands';
import { groupBy } from '@/lib/scatter/aggregate';
import type { Lack } from './examine';

export interface Grant {
  /** The start of a sentence. */
  purpose: string;
  commands: string[];
}

export function resourceOf({ need: { kind, subresource } }: Lack): string {
  return subresource ? `${kind}/${subresource}` : kind;
}

/**
 * The kubectl commands that grant what is missing. Writes stand apart, so that an admin can leave
 * them out. An account that sees the pods of only some namespaces is offered writes in only those.
 */
export function grantsOf(lacks: Lack[], user: string): Grant[] {
  const writes = lacks.filter(({ need }) => need.isForWrites);
  const others = lacks.filter(({ need }) => !need.isForWrites);
  const own =
    others.find(({ need }) => need.verb === 'list' && need.kind === 'pods')?.allowedIn ?? [];
  const inNamespace = (namespace: string): Grant => ({
    purpose: `For actions and shells in ${namespace}`,
    commands: commandsOf(
      writes.filter(({ need, allowedIn }) => need.isNamespaced && !allowedIn.includes(namespace)),
      user,
      namespace,
    ),
  });
  return [
    { purpose: 'For the whole cluster', commands: commandsOf(others, user) },
    ...(own.length > 0
      ? own.map(inNamespace)
      : [
          {
            purpose: 'For actions and shells in every namespace',
            commands: commandsOf(writes, user),
          },
        ]),
  ].filter(({ commands }) => commands.length > 0);
}

/**
 * A role for each verb, so that none grants more than is missing. Its name depends on what it
 * grants, so that the commands of a later run do not clash with those of this one.
 */
function commandsOf(lacks: Lack[], user: string, namespace?: string): string[] {
  const type = namespace ? 'role' : 'clusterrole';
  const place = namespace ? ` ${shellWord(`--namespace=${namespace}`)}` : '';
  return groupBy(lacks, ({ need }) => need.verb).flatMap((alike) => {
    const { verb } = alike[0]!.need;
    const resources = alike.map(resourceOf).join(',');
    const digest = createHash('sha256').update(`${user} ${resources}`).digest('hex').slice(0, 6);
    const role = `fleetglass-${verb}-${user.toLowerCase().replace(/[^a-z\d]+/g, '-')}-${digest}`;
    return [
      `kubectl create ${type} ${role} --verb=${verb} --resource=${resources}${place}`,
      `kubectl create ${type}binding ${role} --${type}=${role} ${shellWord(`--user=${user}`)}${place}`,
    ];
  });
}
