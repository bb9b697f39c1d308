import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLUSTER_ANNOTATION, withIdentity } from './stamp';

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
      (before, inside, after, given, indent) => {
        const metadata = { ...inside, resourceVersion: '7', annotations: given };
        const text = JSON.stringify({ ...before, metadata, ...after }, null, indent);
        const change = ({ resourceVersion }) => ({
          resourceVersion: `e.1.${resourceVersion}`,
          cluster: 'a"b',
        });
        const copy = withIdentity(Buffer.from(text), change, { apiVersion: 'v1', kind: 'Pod' });
        const original = JSON.parse(text);
        expect(JSON.parse(copy.toString())).toEqual({
          ...{ apiVersion: 'v1', kind: 'Pod', ...original },
          metadata: {
            ...original.metadata,
            resourceVersion: 'e.1.7',
            annotations: { ...given, [CLUSTER_ANNOTATION]: 'a"b' },
          },
        });
      },
    ),
  );
});
