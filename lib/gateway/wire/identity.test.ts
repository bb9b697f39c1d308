import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLUSTER_ANNOTATION, withIdentity } from './identity';

test('a copy differs in its version and annotation alone, however its JSON is laid out', () => {
  const fields = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 });
  const annotations = fc.option(fc.dictionary(fc.string(), fc.string({ unit: 'binary' })), {
    nil: undefined,
  });
  fc.assert(
    fc.property(
      fields,
      fields,
      fields,
      annotations,
      fc.nat(2),
      fc.shuffledSubarray([0, 1, 2, 3], { minLength: 3 }),
      (before, inside, after, annotated, indent, order) => {
        const parts = [
          inside,
          { resourceVersion: '7' },
          { annotations: annotated },
          { managedFields: [{ fieldsV1: { 'f:annotations': {} } }] },
        ];
        const metadata = Object.assign({}, ...order.map((at) => parts[at]));
        const { annotations: given, resourceVersion: version } = metadata;
        const text = JSON.stringify({ ...before, metadata, ...after }, null, indent);
        const change = ({ resourceVersion }) => ({
          resourceVersion: `e.1.${resourceVersion}`,
          cluster: 'a"b',
        });
        const copy = withIdentity(Buffer.from(text), change, { apiVersion: 'v1', kind: 'Pod' });
        const original = JSON.parse(text);
        expect(JSON.parse(copy.toString())).toEqual({
          apiVersion: 'v1',
          kind: 'Pod',
          ...original,
          metadata: {
            ...original.metadata,
            resourceVersion: `e.1.${version}`,
            annotations: { ...given, [CLUSTER_ANNOTATION]: 'a"b' },
          },
        });
      },
    ),
  );
});

test.each([
  ['{"metadata":{}}', '{"metadata":{}}'],
  ['{"metadata":{ "resourceVersion":"1" }}', '{"metadata":{"resourceVersion":"1"}}'],
  ['{"metadata":{"managedFields":[9007199254740993]},"a":1}', undefined],
])('%s keeps its fields and digits when nothing is changed', (text, expected = text) => {
  expect(withIdentity(Buffer.from(text), (same) => same).toString()).toBe(expected);
});
