import { expect, test } from 'vitest';
import { compileJsonPath } from '@/lib/kube/selectors/jsonpath';
import { completePath } from './complete';
import { shapeIn } from './shape';

const OBJECT = {
  metadata: { annotations: { 'example.com/owner': 'ann', 'a\\b': 'x' } },
  spec: {
    containers: [{ image: 'a:1', securityContext: { privileged: true }, args: ['-v'] }],
    manifest: { apiVersion: 'v1', kind: 'Secret', data: { password: '' } },
  },
};

const root = { path: '', name: '', description: '', shape: undefined, values: [OBJECT] };
const paths = (prefix: string) => completePath(root, prefix).map(({ path }) => path);

test.each([
  ['', '.metadata'],
  ['.spec.c', '.spec.containers[*]'],
  ['.spec.containers[', '.spec.containers[*]'],
  ['.spec.containers[0].im', '.spec.containers[0].image'],
  ['.spec.containers[?(@.image=="a.b")].a', '.spec.containers[?(@.image=="a.b")].args[*]'],
  ['.spec.containers.image', '.spec.containers[*].image'],
  ['.Spec.contianers[*].imge', '.spec.containers[*].image'],
  ['.privil', '.spec.containers[*].securityContext.privileged'],
  ['.spec.nowhere.privileged', '.spec.containers[*].securityContext.privileged'],
  ['.metadata.annotations.example\\.c', '.metadata.annotations.example\\.com/owner'],
])('%s is completed to %s', (prefix, path) => {
  expect(paths(prefix)[0]).toBe(path);
});

test('a key is offered only as a path that leads to it', () => {
  const offered = paths('.metadata.annotations.');
  expect(offered.map((path) => compileJsonPath(path)(OBJECT))).toEqual([['ann']]);
});

test('the values of an embedded Secret are not offered', () => {
  expect(paths('.spec.manifest.')).toEqual(['.spec.manifest.apiVersion', '.spec.manifest.kind']);
  expect(paths('.passw')).toEqual([]);
});

test('a schema that refers to itself is searched to a limited depth', () => {
  const self = { allOf: [{ $ref: '#/components/schemas/Tree' }], description: 'E.g. one. Two.' };
  const Tree = {
    type: 'object',
    'x-kubernetes-group-version-kind': [{ group: 'a.test', kind: 'Tree' }],
    properties: { left: self, right: self, weight: { type: 'integer', description: 'Kg. Or so.' } },
  };
  const shape = shapeIn({ components: { schemas: { Tree } } }, 'a.test', 'Tree');
  const found = completePath({ ...root, shape, values: [] }, '.weig');
  expect(found).toHaveLength(100);
  expect(found[1]).toMatchObject({ path: '.left.weight', type: 'number', description: 'Kg.' });
});
