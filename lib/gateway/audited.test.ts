import { expect, test } from 'vitest';
import { auditingSecrets } from './audited';

const reference = { spec: { refs: [{ kind: 'Secret', name: 'tls' }] } };
const settings = { spec: { data: { size: '10Gi' } } };
const work = { spec: { manifests: [{ kind: 'Secret', data: { a: 'eA==' } }] } };
const list = (...items) => JSON.stringify({ metadata: {}, items });
const events = (...objects) => objects.map((object) => `${JSON.stringify({ object })}\n`).join('');

test.each([
  ['a list with a reference and unrelated data', 0, list(reference, settings), {}],
  ['a list with a Secret', 1, list(settings, work, work), {}],
  ['a list that is cut off after a value', 1, list(work).slice(0, -6), {}],
  ['a watch with a reference and unrelated data', 0, events(reference, settings), { watch: true }],
  ['a watch with a Secret', 1, events(settings, work), { watch: true }],
  [
    'one object with a reference and data',
    0,
    JSON.stringify({ reference, settings }),
    { name: 'a' },
  ],
  ['YAML with a Secret', 1, 'spec:\n  a: {}\n  kind: Secret\n  data: {a: eA==}\n', { name: 'a' }],
])('%s records %i reveals', async (_, reveals, answer, { name = '', watch = false }) => {
  const begun = [];
  const request = {
    method: 'GET',
    query: new URLSearchParams(),
    route: { resource: { group: 'work.example.com', resource: 'works', name } },
    audit: { begin: (_, entry) => void begun.push(entry.action) },
  };
  async function* chunks() {
    for (const chunk of answer.match(/[^]{1,7}/g)) yield Buffer.from(chunk);
  }
  let passed = '';
  for await (const chunk of auditingSecrets(request, 'east', chunks(), watch)) passed += chunk;
  expect(passed).toBe(answer);
  expect(begun).toEqual(Array(reveals).fill('reveal'));
});
