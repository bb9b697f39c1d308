import { timestamp } from '@/lib/demo/time';
import type { KubeObject } from '@/lib/kube/object';
import { assemble, type Identity } from './metadata';

export interface Report {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  component: string;
}

export interface EventPlan {
  identity: Identity;
  subject: Identity;
  report: Report;
  count: number;
  lastAt: number;
}

export function buildEvent({ identity, subject, report, count, lastAt }: EventPlan): KubeObject {
  const { apiVersion, kind, namespace, name, uid } = subject;
  const { type, reason, message, component } = report;
  const content = {
    involvedObject: { apiVersion, kind, ...(namespace && { namespace }), name, uid },
    reason,
    message,
    source: { component },
    firstTimestamp: timestamp(identity.createdAt),
    lastTimestamp: timestamp(lastAt),
    count,
    type,
    eventTime: null,
    reportingComponent: component,
  };
  return assemble(identity, content, { manager: component });
}
