import { isRecord, valueAt, type KubeObject } from '@/lib/kube/object';

type Fields = Record<string, unknown>;

function renamed(fields: Fields, names: Record<string, string>): Fields {
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [
      Object.hasOwn(names, name) ? names[name] : name,
      value,
    ]),
  );
}

const recordsIn = (list: unknown): Fields[] | undefined =>
  Array.isArray(list) ? list.filter(isRecord) : undefined;

/**
 * A v1beta1 CRD keeps the settings that all versions share in its spec. v1 repeats them in each
 * version.
 */
function definitionAsV1(definition: KubeObject): KubeObject {
  if (!isRecord(definition.spec)) return definition;
  const { version, versions, validation, subresources, additionalPrinterColumns, ...others } =
    definition.spec;
  const { selectableFields, conversion, preserveUnknownFields = true, ...spec } = others;
  const all = recordsIn(versions) ?? [{ name: version, served: true, storage: true }];
  spec.versions = all.map((one) => ({
    ...one,
    schema: validation ?? one.schema,
    subresources: subresources ?? one.subresources,
    additionalPrinterColumns: recordsIn(
      additionalPrinterColumns ?? one.additionalPrinterColumns,
    )?.map((column) => renamed(column, { JSONPath: 'jsonPath' })),
    selectableFields: selectableFields ?? one.selectableFields,
  }));
  const { strategy = 'None', ...webhook } = isRecord(conversion) ? conversion : {};
  spec.conversion =
    Object.keys(webhook).length > 0
      ? { strategy, webhook: renamed(webhook, { webhookClientConfig: 'clientConfig' }) }
      : { strategy };
  if (preserveUnknownFields) spec.preserveUnknownFields = true;
  return { ...definition, spec };
}

const EVENT_NAMES = {
  involvedObject: 'regarding',
  message: 'note',
  source: 'deprecatedSource',
  firstTimestamp: 'deprecatedFirstTimestamp',
  lastTimestamp: 'deprecatedLastTimestamp',
  count: 'deprecatedCount',
  reportingComponent: 'reportingController',
};

function eventOfItsOwnGroup(event: KubeObject): KubeObject {
  const converted = renamed(event, EVENT_NAMES) as KubeObject;
  for (const name of ['reportingController', 'reportingInstance']) {
    if (converted[name] === '') delete converted[name];
  }
  if (isRecord(converted.series)) converted.series = { count: 0, ...converted.series };
  return converted;
}

/** Protobuf has no place for the type of an embedded object, so the server puts it back. */
function withTypedClaims(set: KubeObject): KubeObject {
  if (!isRecord(set.spec)) return set;
  const volumeClaimTemplates = recordsIn(set.spec.volumeClaimTemplates)?.map((claim) => ({
    kind: 'PersistentVolumeClaim',
    apiVersion: 'v1',
    ...claim,
  }));
  return volumeClaimTemplates ? { ...set, spec: { ...set.spec, volumeClaimTemplates } } : set;
}

/** The labels are generated after defaults are applied, so the Job gets them only as it is read. */
function withTemplateLabels(job: KubeObject): KubeObject {
  const labels = valueAt(job, 'spec', 'template', 'metadata', 'labels');
  if (!isRecord(labels) || Object.keys(job.metadata.labels ?? {}).length > 0) return job;
  return { ...job, metadata: { ...job.metadata, labels: labels as Record<string, string> } };
}

/** A claim's status is cleared as it is created, and gets its default as it is read. */
function withPhase(claim: KubeObject): KubeObject {
  return { ...claim, status: { phase: 'Pending', ...(isRecord(claim.status) && claim.status) } };
}

export interface Conversion {
  /** The `apiVersion` that is stored. */
  from: string;
  convert(stored: KubeObject): KubeObject;
}

/** The kinds that an API server stores in another form than it serves, by id. */
export const CONVERSIONS: ReadonlyMap<string, Conversion> = new Map([
  [
    'customresourcedefinitions.apiextensions.k8s.io',
    { from: 'apiextensions.k8s.io/v1beta1', convert: definitionAsV1 },
  ],
  ['events.events.k8s.io', { from: 'v1', convert: eventOfItsOwnGroup }],
  ['jobs.batch', { from: 'batch/v1', convert: withTemplateLabels }],
  ['persistentvolumeclaims', { from: 'v1', convert: withPhase }],
  ['statefulsets.apps', { from: 'apps/v1', convert: withTypedClaims }],
]);
