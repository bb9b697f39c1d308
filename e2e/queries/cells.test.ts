import { afterAll, beforeAll, expect, test } from 'vitest';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { BUILT_IN_RULES } from '@/lib/kinds';
import { kindId, resourcePath } from '@/lib/kube/reference';
import { humanDuration } from '@/lib/kube/values/duration';
import { addAllSamples, rulesIn, SAMPLE_SETS } from './samples';
import { randomPods } from './samples/pods';
import { addSamples } from './samples/sample';

const AS_TABLE = { headers: { accept: 'application/json;as=Table;v=v1;g=meta.k8s.io' } };

/** What the server prints where a number or time cell is null. */
const NO_VALUE = ['', '<none>', '<unset>', '<unknown>', '<invalid>'];

let fleet;
let cluster;
beforeAll(async () => {
  fleet = await borrowApiServers(['real']);
  cluster = fleet.cluster('real');
  await addAllSamples(cluster);
  await addSamples(cluster, randomPods(200));
});
afterAll(() => fleet?.stop());

/** Every text that the server may have printed for the cell between these two times. */
function printings({ type }, cell, from, to) {
  if (cell === null) return NO_VALUE;
  const isInstant = type === 'time' || (type === 'duration' && /^\d{4}-/.test(cell));
  if (!isInstant) return [String(cell)];
  const ages = [cell, humanDuration(to - Date.parse(cell))];
  for (let now = from; now < to; now += 500) ages.push(humanDuration(now - Date.parse(cell)));
  return ages;
}

async function compare(served) {
  const rules = await rulesIn(cluster, served);
  const from = Date.now();
  const path = `${resourcePath(served)}?includeObject=Object`;
  const { json: table } = await cluster.request('GET', path, undefined, AS_TABLE);
  const to = Date.now() + 1;

  const nameAt = table.columnDefinitions.findIndex(({ name }) => name === 'Name');
  const headings = table.columnDefinitions.toSpliced(nameAt, 1);
  expect(rules.columns.map(({ title, wide = false }) => [title, wide])).toEqual(
    headings.map(({ name, priority }) => [name, priority > 0]),
  );

  const differences = table.rows.flatMap(({ object, cells }) =>
    rules.columns.flatMap((column, index) => {
      const ours = column.read(object);
      let theirs = String(cells.toSpliced(nameAt, 1)[index] ?? '');
      if (column.id === 'restarts') theirs = theirs.replace(/ \(.* ago\)$/, '');
      if (printings(column, ours, from, to).includes(theirs)) return [];
      return [{ name: object.metadata.name, column: column.title, ours, theirs }];
    }),
  );
  return { names: table.rows.map(({ object }) => object.metadata.name), differences };
}

test.each(SAMPLE_SETS.map((set) => [resourcePath(set.served), set]))(
  'the headings and cells of %s are those that the server prints',
  async (_, { served, samples }) => {
    const { names, differences } = await compare(served);
    expect(differences).toEqual([]);
    expect(names).not.toEqual([]);
    expect(names).toEqual(expect.arrayContaining(Object.keys(samples)));
  },
);

test('every kind with rules of its own has samples', () => {
  const sampled = SAMPLE_SETS.flatMap(({ served }) => [
    kindId(served),
    `${kindId(served)}/${served.version}`,
  ]);
  expect([...BUILT_IN_RULES.keys()].filter((id) => !sampled.includes(id))).toEqual([]);
});

test('no object of a real server is reported as malformed', async () => {
  for (const { served } of SAMPLE_SETS) {
    const { health } = await rulesIn(cluster, served);
    const { items } = (await cluster.request('GET', resourcePath(served))).json;
    expect(items.filter((item) => health(item)?.message === 'MalformedObject')).toEqual([]);
  }
});
