import type { FieldType } from '@/lib/api/features/fields';
import { isRecord, listAt, textAt, valueAt } from '@/lib/kube/object';

/** What completion needs of an OpenAPI schema. Shapes can form cycles, as a CRD's own schema does. */
export interface Shape {
  type: FieldType | 'list';
  fields: Map<string, { description: string; shape: Shape }>;
  /** The items of a list, or the values of a map. */
  each?: Shape;
}

const TYPES = new Map<string, Shape['type']>([
  ['object', 'object'],
  ['array', 'list'],
  ['string', 'string'],
  ['integer', 'number'],
  ['number', 'number'],
  ['boolean', 'boolean'],
]);

const LONGEST_DESCRIPTION = 200;
const DEEPEST = 64;

function firstSentence(description: string): string {
  const text = description.split('\n\n')[0]!.replace(/\s+/g, ' ').trim();
  const sentence = /^.*?(?<!\be\.g|\bi\.e)\.(?= |$)/.exec(text)?.[0] ?? text;
  return sentence.length > LONGEST_DESCRIPTION
    ? `${sentence.slice(0, LONGEST_DESCRIPTION)}…`
    : sentence;
}

/** The shape of a kind in the OpenAPI v3 document of its group and version, if it is there. */
export function shapeIn(document: unknown, group: string, kind: string): Shape | undefined {
  const schemas = valueAt(document, 'components', 'schemas');
  const known = new Map<unknown, Shape>();

  function shapeOf(given: unknown, depth: number): Shape {
    // A reference that has a description of its own is wrapped in allOf.
    const reference = textAt(given, '$ref') || textAt(listAt(given, 'allOf')[0], '$ref');
    const schema = reference ? valueAt(schemas, reference.split('/').at(-1)!) : given;
    const made = known.get(schema);
    if (made) return made;
    const shape: Shape = { type: TYPES.get(textAt(schema, 'type')) ?? 'any', fields: new Map() };
    known.set(schema, shape);
    if (depth > DEEPEST) return shape;
    const properties = valueAt(schema, 'properties');
    for (const [name, property] of Object.entries(isRecord(properties) ? properties : {})) {
      const description = firstSentence(textAt(property, 'description'));
      shape.fields.set(name, { description, shape: shapeOf(property, depth + 1) });
    }
    const each = valueAt(schema, 'items') ?? valueAt(schema, 'additionalProperties');
    if (isRecord(each)) shape.each = shapeOf(each, depth + 1);
    return shape;
  }

  const own = Object.values(isRecord(schemas) ? schemas : {}).find((schema) =>
    listAt(schema, 'x-kubernetes-group-version-kind').some(
      (one) => textAt(one, 'group') === group && textAt(one, 'kind') === kind,
    ),
  );
  return own === undefined ? undefined : shapeOf(own, 0);
}
