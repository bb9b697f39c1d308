import type { CoreV1Event, EventsV1Event, V1ObjectReference } from '@kubernetes/client-node';
import {
  type ColumnDefinition,
  defineKind,
  type KindDefinition,
  type Wire,
} from '@/lib/kinds/define';

/** The two API groups show one stored event under different field names. */
type Event = Wire<CoreV1Event> & Wire<EventsV1Event>;

const subjectOf = (event: Event) => event.involvedObject ?? event.regarding;
const sourceOf = (event: Event) => event.source ?? event.deprecatedSource;
const reporterOf = (event: Event) => event.reportingComponent ?? event.reportingController;
const componentOf = (event: Event) => sourceOf(event)?.component || reporterOf(event);

function firstSeen(event: Event): string | undefined {
  return event.firstTimestamp ?? event.deprecatedFirstTimestamp ?? event.eventTime;
}

function lastSeen(event: Event): string | undefined {
  if (event.series) return event.series.lastObservedTime;
  return event.lastTimestamp ?? event.deprecatedLastTimestamp ?? firstSeen(event);
}

function countOf(event: Event): number | undefined {
  return event.series ? event.series.count : event.count || event.deprecatedCount || 1;
}

function objectCell(event: Event): string {
  const { kind = '', name } = subjectOf(event) ?? {};
  return name ? `${kind.toLowerCase()}/${name}` : kind.toLowerCase();
}

function sourceCell(event: Event): string {
  const component = componentOf(event) ?? '';
  const instance = sourceOf(event)?.host || event.reportingInstance;
  return instance ? `${component}, ${instance}` : component;
}

const COLUMNS: ColumnDefinition<Event>[] = [
  { title: 'Last Seen', type: 'time', read: lastSeen },
  { title: 'Type', read: ({ type }) => type },
  { title: 'Reason', read: ({ reason }) => reason },
  { title: 'Object', unique: true, read: objectCell },
  { title: 'Subobject', wide: true, read: (event) => subjectOf(event)?.fieldPath },
  { title: 'Source', wide: true, read: sourceCell },
  { title: 'Message', unique: true, read: ({ message, note }) => (message ?? note)?.trim() },
  { title: 'First Seen', type: 'time', wide: true, read: firstSeen },
  { title: 'Count', type: 'number', wide: true, read: countOf },
];

const SUBJECT_KEYS: (keyof V1ObjectReference)[] = [
  'kind',
  'namespace',
  'name',
  'uid',
  'apiVersion',
  'resourceVersion',
  'fieldPath',
];

function commonFields(subjectField: string): KindDefinition<Event>['fields'] {
  const fields: KindDefinition<Event>['fields'] = {
    reason: ({ reason }) => reason,
    type: ({ type }) => type,
  };
  for (const key of SUBJECT_KEYS) {
    fields[`${subjectField}.${key}`] = (event) => subjectOf(event)?.[key];
  }
  return fields;
}

export const coreEvents = defineKind<Event>({
  columns: COLUMNS,
  fields: {
    ...commonFields('involvedObject'),
    reportingComponent: reporterOf,
    source: componentOf,
  },
});

export const events = defineKind<Event>({
  columns: COLUMNS,
  fields: { ...commonFields('regarding'), reportingController: reporterOf },
});
