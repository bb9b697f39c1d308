import type { V1Lease, V1Namespace, V1Node, V1NodeSystemInfo } from '@kubernetes/client-node';
import type { Health } from '@/lib/api/window';
import { amountOf, writeAmounts } from '@/lib/kinds/amounts';
import { conditionOf, trueCondition } from '@/lib/kinds/conditions';
import { AGE, type ColumnDefinition, defineKind, type Wire } from '@/lib/kinds/define';
import { degraded, healthy, progressing, suspended, unknown } from '@/lib/kinds/health';
import { NONE, UNKNOWN } from './format';

type Node = Wire<V1Node>;

const ROLE_PREFIX = 'node-role.kubernetes.io/';

/**
 * Any agent may add conditions to a node, and only their names say which status is bad: True for
 * node-problem-detector's `KernelDeadlock`, False for EKS's `KernelReady`, neither for `EtcdIsVoter`.
 */
const BAD_IF_TRUE =
  /\b(pressure|un(available|healthy|reachable|responsive)|not (ready|healthy|available)|problems?|issues?|deadlock|read ?only|corrupt\w*|frequent|fail(s|ed|ing|ures?)?|errors?|fatal|fault[sy]?|hung|broken|degraded|exhaust\w*|offline|missing|lost|out of|(down|full)$)\b/;
const BAD_IF_FALSE = /(?<!Not)(Ready|Healthy|Available)$/;

/** `FaultTolerant` and `NoDiskErrors` name a fault, and are good. */
const DENIES_FAULT = /^no | (free|tolerant|tolerance)$/;

function conditionFault(type: string, status: string | undefined): string | undefined {
  if (BAD_IF_FALSE.test(type)) {
    return status === 'False' ? type.replace(BAD_IF_FALSE, 'Not$1') : undefined;
  }
  if (status !== 'True') return undefined;
  const words = type
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W_]+/g, ' ')
    .toLowerCase();
  return BAD_IF_TRUE.test(words) && !DENIES_FAULT.test(words) ? type : undefined;
}

function nodeStatus(node: Node): string {
  const ready = conditionOf(node, 'Ready');
  const status = !ready ? 'Unknown' : ready.status === 'True' ? 'Ready' : 'NotReady';
  return node.spec?.unschedulable ? `${status},SchedulingDisabled` : status;
}

function nodeRoles({ metadata }: Node): string {
  const labels = metadata?.labels ?? {};
  const roles = Object.keys(labels)
    .filter((key) => key.startsWith(ROLE_PREFIX))
    .map((key) => key.slice(ROLE_PREFIX.length));
  const distinct = new Set([...roles, labels['kubernetes.io/role']].filter(Boolean));
  return [...distinct].sort().join(',') || NONE;
}

function addressColumn(title: string, type: string): ColumnDefinition<Node> {
  const read = ({ status }: Node) =>
    status?.addresses?.find((address) => address.type === type)?.address ?? NONE;
  return { title, wide: true, unique: true, read };
}

function systemColumn(
  title: string,
  key: Exclude<keyof V1NodeSystemInfo, 'swap'>,
): ColumnDefinition<Node> {
  return { title, wide: true, read: ({ status }) => status?.nodeInfo?.[key] || UNKNOWN };
}

function nodeHealth(node: Node): Health {
  const ready = conditionOf(node, 'Ready');
  if (!ready) return unknown('NoStatus');
  // A kubelet that has gone silent leaves Ready at Unknown, and its pods are as lost as with False.
  if (ready.status !== 'True') return degraded('NotReady');
  for (const { type = '', status } of node.status?.conditions ?? []) {
    const fault = conditionFault(type, status);
    if (fault) return degraded(fault);
  }
  return node.spec?.unschedulable ? suspended('SchedulingDisabled') : healthy('Ready');
}

export const nodes = defineKind<Node>({
  columns: [
    { title: 'Status', read: nodeStatus },
    { title: 'Roles', read: nodeRoles },
    AGE,
    { title: 'Version', read: ({ status }) => status?.nodeInfo?.kubeletVersion },
    addressColumn('Internal-IP', 'InternalIP'),
    addressColumn('External-IP', 'ExternalIP'),
    systemColumn('OS-Image', 'osImage'),
    systemColumn('Kernel-Version', 'kernelVersion'),
    systemColumn('Container-Runtime', 'containerRuntimeVersion'),
  ],
  fields: { 'spec.unschedulable': ({ spec }) => spec?.unschedulable ?? false },
  health: nodeHealth,
  unread: ['images', 'volumesAttached', 'volumesInUse'],
  addresses: ({ status }) => status?.addresses?.map(({ address }) => address) ?? [],
  traits: {
    allocatable: ({ status }) =>
      writeAmounts({
        cpu: amountOf(status?.allocatable, 'cpu'),
        memory: amountOf(status?.allocatable, 'memory'),
      }),
  },
});

const DELETION_FAILURES = [
  'NamespaceDeletionDiscoveryFailure',
  'NamespaceDeletionGroupVersionParsingFailure',
  'NamespaceDeletionContentFailure',
];

function namespaceHealth(namespace: Wire<V1Namespace>): Health {
  if (namespace.status?.phase !== 'Terminating') return healthy('Active');
  const failure = DELETION_FAILURES.find((type) => trueCondition(namespace, type));
  return failure ? degraded(failure) : progressing('Terminating');
}

export const namespaces = defineKind<Wire<V1Namespace>>({
  columns: [{ title: 'Status', read: ({ status }) => status?.phase }, AGE],
  fields: { 'status.phase': ({ status }) => status?.phase },
  health: namespaceHealth,
});

export const leases = defineKind<Wire<V1Lease>>({
  columns: [{ title: 'Holder', unique: true, read: ({ spec }) => spec?.holderIdentity }, AGE],
});
