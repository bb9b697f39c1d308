import { TEAMS, type Workload } from '@/lib/demo/catalogue/workloads';
import { timestamp } from '@/lib/demo/time';
import { isRecord, type KubeObject, type ObjectMeta, type OwnerReference } from '@/lib/kube/object';

/** The fields that identify an object, and that a reference to it needs. */
export interface Identity {
  apiVersion: string;
  kind: string;
  /** '' for a cluster-scoped object. */
  namespace: string;
  name: string;
  uid: string;
  createdAt: number;
}

export const CONTROLLER_MANAGER = 'kube-controller-manager';

export function ownedBy({ apiVersion, kind, name, uid }: Identity): OwnerReference[] {
  const owner = { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
  return [owner];
}

export function selectorOf({ name }: Workload): Record<string, string> {
  return { app: name };
}

export function labelsOf(workload: Workload): Record<string, string> {
  return {
    ...selectorOf(workload),
    'app.kubernetes.io/version': workload.version,
    team: TEAMS[workload.namespace] ?? 'platform',
  };
}

export function condition(type: string, holds: boolean, since: number, rest: object = {}): object {
  return { type, status: holds ? 'True' : 'False', lastTransitionTime: timestamp(since), ...rest };
}

/** Kubernetes leaves a count of zero out of most statuses. */
export function nonZero(counts: Record<string, number>): Record<string, number> {
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
}

/** The lists that server-side apply merges item by item, and the field that names an item. */
const MERGE_KEYS: Record<string, string> = {
  conditions: 'type',
  containers: 'name',
  env: 'name',
  ownerReferences: 'uid',
  podIPs: 'ip',
  volumeMounts: 'mountPath',
  volumes: 'name',
};

function fieldSet(value: unknown, mergeKey?: string): object {
  const fields: Record<string, object> = {};
  if (Array.isArray(value) && mergeKey) {
    for (const item of value.filter(isRecord)) {
      fields[`k:${JSON.stringify({ [mergeKey]: item[mergeKey] })}`] = {
        '.': {},
        ...fieldSet(item),
      };
    }
  } else if (isRecord(value)) {
    for (const [key, child] of Object.entries(value)) {
      if (child !== undefined) fields[`f:${key}`] = fieldSet(child, MERGE_KEYS[key]);
    }
  }
  return fields;
}

interface Content {
  metadata?: Partial<ObjectMeta> & { generateName?: string; deletionGracePeriodSeconds?: number };
  status?: object;
  [field: string]: unknown;
}

interface Authors {
  manager?: string;
  statusManager?: string;
  /** When the status was last written. */
  at?: number;
}

/** A complete object, with managedFields that match its content. */
export function assemble(identity: Identity, content: Content, authors: Authors = {}): KubeObject {
  const { apiVersion, kind, namespace, name, uid, createdAt } = identity;
  const { manager = 'release-pipeline', statusManager = CONTROLLER_MANAGER } = authors;
  const { metadata = {}, status, ...rest } = content;
  const { generateName, labels, annotations, ownerReferences } = metadata;
  const entry = (author: string, at: number, fields: object) => ({
    manager: author,
    operation: 'Update',
    apiVersion,
    time: timestamp(at),
    fieldsType: 'FieldsV1',
    fieldsV1: fieldSet(fields),
  });
  const written = { metadata: { generateName, labels, annotations, ownerReferences }, ...rest };
  const statusEntry = status && {
    ...entry(statusManager, authors.at ?? createdAt, { status }),
    subresource: 'status',
  };
  const whole = {
    name,
    ...(namespace && { namespace }),
    uid,
    creationTimestamp: timestamp(createdAt),
    ...metadata,
    managedFields: [entry(manager, createdAt, written), ...(statusEntry ? [statusEntry] : [])],
  };
  return { apiVersion, kind, metadata: whole, ...rest, ...(status && { status }) };
}
