import type { Cell, ColumnType } from '@/lib/api/window';
import { type KubeObject, listAt, textAt, valueAt, isRecord } from '@/lib/kube/object';
import { compileJsonPath, type JsonPath } from '@/lib/kube/selectors/jsonpath';
import { templateSpec, type WithTemplate } from './built-in/pod-template';
import { type Conventional, conventionalHealth } from './conventions';
import { AGE, defineKind, type ColumnDefinition } from './define';
import type { CustomSchema, KindRules } from './rules';

/** Empty where the CRD lacks that version or is malformed. */
export function customSchemaOf(crd: KubeObject, version: string): CustomSchema {
  const served = listAt(crd, 'spec', 'versions').find((item) => textAt(item, 'name') === version);
  const printerColumns = listAt(served, 'additionalPrinterColumns').map((column) => {
    const priority = valueAt(column, 'priority');
    return {
      name: textAt(column, 'name'),
      type: textAt(column, 'type'),
      jsonPath: textAt(column, 'jsonPath'),
      ...(typeof priority === 'number' ? { priority } : {}),
    };
  });
  const selectableFields = listAt(served, 'selectableFields').map((field) =>
    textAt(field, 'jsonPath'),
  );
  return {
    printerColumns: printerColumns.filter(({ name }) => name),
    selectableFields: selectableFields.filter(Boolean),
  };
}

/** A selector names the field by its path without the leading dot. */
function selectableField(jsonPath: string): [string, (object: unknown) => string] {
  const name = jsonPath.replace(/^\./, '');
  const path = lenientPath(`.${name}`);
  return [name, (object) => String(path(object)[0] ?? '')];
}

/** Where OpenShift, Istio, the Gateway API and cert-manager keep host names. */
const HOST_FIELDS = ['host', 'hosts', 'hostnames', 'dnsNames'];

export function customRules({ printerColumns, selectableFields }: CustomSchema): KindRules {
  return defineKind<Conventional & WithTemplate>({
    columns: printerColumns.length > 0 ? printerColumns.map(printerColumn) : [AGE],
    fields: Object.fromEntries(selectableFields.map(selectableField)),
    health: conventionalHealth,
    podSpec: templateSpec,
    addresses: (object) => HOST_FIELDS.flatMap((field) => valueAt(object, 'spec', field)),
  });
}

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** JSON as the server writes it: keys sorted, and the characters that matter to HTML escaped. */
function serverJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(serverJson).join(',')}]`;
  if (isRecord(value)) {
    const keys = Object.keys(value).sort();
    return `{${keys.map((key) => `${serverJson(key)}:${serverJson(value[key])}`).join(',')}}`;
  }
  return JSON.stringify(value).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The server gives a fraction an exponent, of two digits, sooner than JavaScript does. */
function serverNumber(value: number): string {
  const size = Math.abs(value);
  if (Number.isInteger(value) || (size >= 1e-4 && size < 1e6)) return String(value);
  return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
}

function printed(value: unknown): string {
  if (value === null) return '<no value>';
  if (typeof value === 'number') return serverNumber(value);
  return typeof value === 'object' ? serverJson(value) : String(value);
}

function timestamp(value: unknown): string | null {
  const isTime = typeof value === 'string' && RFC_3339.test(value) && !isNaN(Date.parse(value));
  return isTime ? value : null;
}

type Rendering = [type: ColumnType, render: (value: unknown) => Cell];

const AS_STRING: Rendering = ['string', printed];

/** Only a string column shows a value of another type; the rest stay empty. */
const RENDERINGS = new Map<string, Rendering>([
  ['integer', ['number', (value) => (typeof value === 'number' ? Math.trunc(value) : null)]],
  ['number', ['number', (value) => (typeof value === 'number' ? value : null)]],
  ['boolean', ['string', (value) => (typeof value === 'boolean' ? String(value) : '')]],
  ['date', ['time', timestamp]],
]);

/** A path that does not parse finds nothing, and so spoils only what depends on it. */
function lenientPath(text: string): JsonPath {
  try {
    return compileJsonPath(text);
  } catch {
    return () => [];
  }
}

/** Like the server, a cell shows the first of the values that its path finds. */
function printerColumn(column: CustomSchema['printerColumns'][number]): ColumnDefinition<unknown> {
  const [type, render] = RENDERINGS.get(column.type) ?? AS_STRING;
  const path = lenientPath(column.jsonPath);
  return {
    title: column.name,
    type,
    ...(column.priority ? { wide: true } : {}),
    read(object) {
      const [value] = path(object);
      return value === undefined ? undefined : render(value);
    },
  };
}
