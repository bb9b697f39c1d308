import type {
  V1CertificateSigningRequest,
  V1PolicyRule,
  V1Role,
  V1RoleBinding,
  V1ServiceAccount,
} from '@kubernetes/client-node';
import { conditionOf } from '@/lib/kinds/conditions';
import { AGE, type ColumnDefinition, CREATED_AT, defineKind, type Wire } from '@/lib/kinds/define';
import { humanDuration } from '@/lib/kube/values/duration';
import { NONE } from './format';

type Binding = Wire<V1RoleBinding>;
type SigningRequest = Wire<V1CertificateSigningRequest>;

export const serviceAccounts = defineKind<Wire<V1ServiceAccount>>({
  columns: [{ title: 'Secrets', type: 'number', read: ({ secrets }) => secrets?.length ?? 0 }, AGE],
});

/** A role's rule for resources, without its field names. */
export type PolicyRule = [
  verbs: string[],
  apiGroups: string[],
  resources: string[],
  resourceNames: string[],
];

/** An aggregated ClusterRole needs nothing more, because its controller writes its `rules`. */
function writeRules({ rules }: Wire<V1Role>): string {
  const listed = ({ verbs, apiGroups, resources, resourceNames }: Wire<V1PolicyRule>) =>
    [verbs, apiGroups, resources, resourceNames].map((values) => [...(values ?? [])]);
  return JSON.stringify((rules ?? []).filter(({ resources }) => resources).map(listed));
}

export function readRules(trait: string): PolicyRule[] {
  return JSON.parse(trait) as PolicyRule[];
}

export const roles = defineKind<Wire<V1Role>>({
  columns: [CREATED_AT],
  traits: { rules: writeRules },
});

export function roleText(kind: string | undefined, name: string | undefined): string {
  return `${kind}/${name}`;
}

function subjectColumn(kind: string): ColumnDefinition<Binding> {
  const read = ({ subjects }: Binding) =>
    subjects
      ?.filter((subject) => subject.kind === kind)
      .map(({ namespace = '', name }) =>
        kind === 'ServiceAccount' ? `${namespace}/${name}` : name,
      )
      .join(', ');
  return { title: `${kind}s`, wide: true, read };
}

export function subjectText(kind: 'User' | 'Group', name: string): string {
  return `${kind} ${name}`;
}

/** A name with a line break is left out. No user can have it, and it would read as two subjects. */
function writeSubjects({ subjects = [] }: Binding): string | null {
  const names = subjects.flatMap(({ kind, name = '' }) =>
    (kind === 'User' || kind === 'Group') && !name.includes('\n') ? subjectText(kind, name) : [],
  );
  return names.join('\n') || null;
}

export function readSubjects(trait: string | null): string[] {
  return trait?.split('\n') ?? [];
}

const roleOf = ({ roleRef }: Binding): string => roleText(roleRef?.kind, roleRef?.name);

export const roleBindings = defineKind<Binding>({
  columns: [
    { title: 'Role', read: roleOf },
    AGE,
    ...['User', 'Group', 'ServiceAccount'].map(subjectColumn),
  ],
  traits: { subjects: writeSubjects, role: roleOf },
});

function requestedDuration({ spec }: SigningRequest): string {
  return spec?.expirationSeconds ? humanDuration(spec.expirationSeconds * 1000) : NONE;
}

function signingProgress(request: SigningRequest): string {
  const steps = [['Denied', 'Approved'].find((type) => conditionOf(request, type)) ?? 'Pending'];
  if (conditionOf(request, 'Failed')) steps.push('Failed');
  if (request.status?.certificate) steps.push('Issued');
  return steps.join(',');
}

export const signingRequests = defineKind<SigningRequest>({
  columns: [
    AGE,
    { title: 'SignerName', read: ({ spec }) => spec?.signerName || NONE },
    { title: 'Requestor', read: ({ spec }) => spec?.username },
    { title: 'RequestedDuration', type: 'duration', read: requestedDuration },
    { title: 'Condition', read: signingProgress },
  ],
  fields: { 'spec.signerName': ({ spec }) => spec?.signerName },
});
