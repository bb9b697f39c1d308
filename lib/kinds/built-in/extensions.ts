import type {
  V1APIService,
  V1CustomResourceDefinition,
  V1ValidatingWebhookConfiguration,
} from '@kubernetes/client-node';
import type { Health } from '@/lib/api/window';
import { conditionOf, falseCondition, trueCondition } from '@/lib/kinds/conditions';
import { AGE, CREATED_AT, defineKind, type Wire } from '@/lib/kinds/define';
import { degraded, healthy, progressing } from '@/lib/kinds/health';

type ApiService = Wire<V1APIService>;

function definitionHealth(definition: Wire<V1CustomResourceDefinition>): Health {
  const conflict = falseCondition(definition, 'NamesAccepted');
  if (conflict) return degraded(conflict.reason || 'NamesNotAccepted');
  if (trueCondition(definition, 'NonStructuralSchema')) return degraded('NonStructuralSchema');
  const isEstablished = trueCondition(definition, 'Established');
  return isEstablished ? healthy('Established') : progressing('Installing');
}

/** The served versions, with a star on the storage version. */
function versionsOf({ spec }: Wire<V1CustomResourceDefinition>): string {
  const served = spec?.versions?.filter(({ served }) => served) ?? [];
  return served
    .map(({ name, storage }) => (storage ? `${name}*` : `${name}`))
    .sort()
    .join(', ');
}

export const customResourceDefinitions = defineKind<Wire<V1CustomResourceDefinition>>({
  columns: [CREATED_AT],
  health: definitionHealth,
  traits: { versions: versionsOf },
  unread: ['schema'],
});

function backendOf({ spec }: ApiService): string {
  return spec?.service ? `${spec.service.namespace}/${spec.service.name}` : 'Local';
}

function availability(service: ApiService): string {
  const { status = 'Unknown', reason } = conditionOf(service, 'Available') ?? {};
  return status !== 'True' && reason ? `${status} (${reason})` : status;
}

function apiServiceHealth(service: ApiService): Health {
  if (trueCondition(service, 'Available')) return healthy('Available');
  const failure = falseCondition(service, 'Available');
  return failure ? degraded(failure.reason || 'Unavailable') : progressing('NotChecked');
}

export const apiServices = defineKind<ApiService>({
  columns: [{ title: 'Service', read: backendOf }, { title: 'Available', read: availability }, AGE],
  health: apiServiceHealth,
});

export const webhookConfigurations = defineKind<Wire<V1ValidatingWebhookConfiguration>>({
  columns: [
    { title: 'Webhooks', type: 'number', read: ({ webhooks }) => webhooks?.length ?? 0 },
    AGE,
  ],
});
