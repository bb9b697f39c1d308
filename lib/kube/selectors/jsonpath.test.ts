import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ParseError } from '@/lib/kube/parse-error';
import { compileJsonPath } from './jsonpath';

const object = {
  labels: { 'example.com/tier': 'gold', zone: 'a' },
  ports: [
    { name: 'http', port: 80, open: true },
    { name: 'a)b', port: 443, tls: { name: 'inner' } },
    { name: 'http', port: 8080, open: false },
  ],
};

test.each([
  ['.labels.zone', ['a']],
  ['$.labels.example\\.com/tier', ['gold']],
  [".labels['example\\.com/tier']", ['gold']],
  [".labels['example.com/tier']", []],
  ['.labels.*', ['gold', 'a']],
  ['.labels.constructor', []],
  ['.ports[1].port', [443]],
  ['.ports[-1].port', [8080]],
  ['.ports[*].port', [80, 443, 8080]],
  ['.ports[1:].port', [443, 8080]],
  ['.ports[::2].port', [80, 8080]],
  ['.ports[2, 0].port', [8080, 80]],
  [".ports[0]['port','name']", [80, 'http']],
  ['..name', ['http', 'a)b', 'inner', 'http']],
  ['.ports[?(@.name=="http")].port', [80, 8080]],
  [".ports[?(@.name == 'a)b')].port", [443]],
  ['.ports[?(@.name!="http")].port', [443]],
  ['.ports[?(@.port>=443)].port', [443, 8080]],
  ['.ports[?(@.port<443)].port', [80]],
  ['.ports[?(@.open==false)].port', [8080]],
  ['.ports[?(@.tls)].port', [443]],
])('%s finds %j', (path, found) => {
  expect(compileJsonPath(path)(object)).toEqual(found);
});

test.each([
  '.ports[0,3]',
  '.ports[0:9]',
  '.labels[0]',
  '.labels[?(@.a)]',
  '.ports[?(@.port=="80")]',
])('%s does not fit the object and finds nothing', (path) => {
  expect(compileJsonPath(path)(object)).toEqual([]);
});

test.each([
  ['.a[0', 2],
  ['.a[x]', 3],
  ['.a[?(@.b=="c"]', 2],
  ['.a[?(@.b="c")]', 8],
  ['.a b', 3],
  ['....a', 2],
])('%s is refused at %i', (path, position) => {
  expect(() => compileJsonPath(path)).toThrow(expect.objectContaining({ position }));
});

test('any text is either refused as a mistake or runs on any value', () => {
  const unit = fc.constantFrom(...`.a*[]0-:,'"\\ @`, '[?(', ')]', '==', '<', '[0]', '.a');
  fc.assert(
    fc.property(fc.string({ unit }), fc.jsonValue(), (text, value) => {
      let path;
      try {
        path = compileJsonPath(text);
      } catch (error) {
        return error instanceof ParseError;
      }
      return Array.isArray(path({ a: value }));
    }),
    { numRuns: 2000 },
  );
});
