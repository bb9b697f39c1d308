import { expect, test } from 'vitest';
import { parseQuery } from '@/lib/formats/query-syntax';
import { compileJsonPath } from '@/lib/kube/selectors/jsonpath';
import { toYaml } from '@/lib/yaml/writer';
import { yamlFields } from './yaml-fields';

function fieldAt(object: object, lineText: string) {
  const text = toYaml(object);
  const line = text.split('\n').findIndex((one) => one.includes(lineText)) + 1;
  return yamlFields(text, object).findLast((field) => field.line <= line)!;
}

const POD = {
  metadata: {
    labels: { 'a.io/tier': 'gold' },
    annotations: { 'example.com/a b': 'x, "y" *', true: 'yes', note: 'one\ntwo\n' },
  },
  spec: { containers: [{ args: ['-v'] }, { name: 'b', ports: [{ port: 80 }] }] },
};

test.each([
  ['port: 80', '.spec.containers[*].ports[*].port:80', true],
  ['gold', 'label:a.io/tier=gold', true],
  ['name: b', '.spec.containers[*].name:b', true],
  ['- -v', '.spec.containers[*].args[*]:-v', true],
  ['ports:', 'has:.spec.containers[*].ports[*]', false],
  ['yes', '.metadata.annotations.true:yes', true],
  ['two', 'has:.metadata.annotations.note', true],
])('the line with %s gives %s', (lineText, term, isPlain) => {
  expect(fieldAt(POD, lineText)).toMatchObject({ term, isPlain });
});

test('an odd key and value are read back as they were', () => {
  const { path, term } = fieldAt(POD, 'example.com');
  expect(parseQuery(term)).toMatchObject([{ key: path, values: [['x, "y" *']] }]);
  expect(compileJsonPath(path!)(POD)).toEqual(['x, "y" *']);
});

test("nothing is offered for a Secret's values, even within another object", () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', type: 'Opaque', data: { password: '' } };
  for (const object of [secret, { spec: { manifests: [secret] } }]) {
    expect(fieldAt(object, 'data:').path).toBeUndefined();
    expect(fieldAt(object, 'password').path).toBeUndefined();
    expect(fieldAt(object, 'Opaque').term).toMatch(/\.type:Opaque$/);
  }
});
