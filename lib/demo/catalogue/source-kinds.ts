/** Kinds in the shape of Knative's event sources. */

import type { ClusterProfile } from './clusters';
import { type CustomInstance, type CustomKind, publicHost } from './custom-kinds';

const DESCRIPTIONS = {
  'order.placed': 'A customer has completed the checkout.',
  'order.cancelled': 'An order was withdrawn before it shipped.',
  'click.recorded': 'A visitor followed a link in the storefront.',
  'payment.settled': 'The payment provider has transferred the money.',
  'payment.disputed': 'A card holder has asked for a charge to be reversed.',
  'row.inserted': 'A row was added to a watched table.',
  'row.updated': 'A row of a watched table changed. It carries both versions.',
  'object.created': 'An upload to a bucket has finished.',
  'object.deleted': 'An object was removed from a bucket.',
};

type EventName = keyof typeof DESCRIPTIONS;

const typeOf = (event: EventName) => `com.example.${event}`;

const COLUMNS = [{ name: 'Sink', type: 'string', jsonPath: '.spec.sink.ref.name' }];

function marks(...events: EventName[]): ReturnType<NonNullable<CustomKind['marks']>> {
  const types = events.map((event) => ({
    type: typeOf(event),
    schema: `https://schemas.example.com/${event}.json`,
    description: DESCRIPTIONS[event],
  }));
  return {
    labels: { 'duck.knative.dev/source': 'true' },
    annotations: { 'registry.knative.dev/eventTypes': JSON.stringify(types) },
  };
}

/** `path` and `service` are `namespace/name`; the service is the sink. */
function source(
  path: string,
  service: string,
  origin: string,
  events: EventName[],
): CustomInstance {
  const [namespace = '', name = ''] = path.split('/');
  const [sinkNamespace, sinkName] = service.split('/');
  const ref = { apiVersion: 'v1', kind: 'Service', namespace: sinkNamespace, name: sinkName };
  return {
    namespace,
    name,
    spec: { sink: { ref } },
    status: {
      sinkUri: `http://${sinkName}.${sinkNamespace}.svc.cluster.local`,
      ceAttributes: events.map((event) => ({ type: typeOf(event), source: origin })),
    },
  };
}

const queueSources: CustomKind = {
  group: 'messaging.example.com',
  version: 'v1beta1',
  kind: 'QueueSource',
  plural: 'queuesources',
  shortName: 'mqsrc',
  columns: COLUMNS,
  marks: () => marks('order.placed', 'order.cancelled', 'click.recorded'),
  servedIn: ({ provider }) => provider === 'aws',
  instances: () => [
    source('shop/orders', 'shop/inventory', '/queues/orders', ['order.placed', 'order.cancelled']),
    source('analytics/clicks', 'analytics/collector', '/queues/clickstream', ['click.recorded']),
  ],
};

function providerHook(profile: ClusterProfile): CustomInstance {
  const origin = `https://${publicHost('payment-api', profile)}/hooks`;
  const disputes: EventName[] = profile.env === 'prod' ? ['payment.disputed'] : [];
  return source('payments/provider', 'payments/ledger', origin, ['payment.settled', ...disputes]);
}

const webhookSources: CustomKind = {
  group: 'hooks.example.com',
  version: 'v1',
  kind: 'WebhookSource',
  plural: 'webhooksources',
  shortName: 'hooksrc',
  columns: COLUMNS,
  marks: () => marks('payment.settled', 'payment.disputed'),
  servedIn: () => true,
  instances: (profile) => [providerHook(profile)],
};

const changeSources: CustomKind = {
  group: 'data.example.com',
  version: 'v1',
  kind: 'ChangeSource',
  plural: 'changesources',
  shortName: 'cdc',
  columns: COLUMNS,
  marks: () => marks('row.inserted', 'row.updated'),
  servedIn: () => true,
  instances: ({ env }) => [
    source('payments/ledger', 'payments/fraud-check', '/databases/ledger', ['row.inserted']),
    source('identity/profiles', 'search/indexer', '/databases/profiles', [
      'row.inserted',
      ...(env === 'dev' ? [] : (['row.updated'] as const)),
    ]),
  ],
};

export const SOURCE_KINDS: CustomKind[] = [queueSources, webhookSources, changeSources];

/** No cluster has this kind at the start. A scene installs and removes it. */
export const TRIAL_SOURCE_KIND: CustomKind = {
  group: 'storage.example.com',
  version: 'v1alpha1',
  kind: 'BucketSource',
  plural: 'bucketsources',
  shortName: 'bktsrc',
  columns: COLUMNS,
  marks: () => marks('object.created', 'object.deleted'),
  servedIn: () => false,
  instances: () => [
    source('shop/photos', 'shop/catalog', '/buckets/photos', ['object.created', 'object.deleted']),
    source('analytics/exports', 'analytics/collector', '/buckets/exports', ['object.created']),
  ],
};
