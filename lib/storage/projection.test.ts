import { expect, test } from 'vitest';
import { REAL_FLEET } from '@/bench/generator/real/model';
import { RealWorld } from '@/bench/generator/real/world';
import { BUILT_IN_RULES } from '@/lib/kinds';
import { BatchBuilder, unreadFieldsOf } from './projection';

const world = new RealWorld({ ...REAL_FLEET, clusters: 1 });
const sample = (resource) => JSON.parse(world.item(0, resource, 0));
const { metadata, spec, status } = sample('deployments');
const OBJECTS = {
  pods: sample('pods'),
  nodes: sample('nodes'),
  customresourcedefinitions: sample('customresourcedefinitions'),
  cronjobs: { metadata, spec: { jobTemplate: { spec } }, status },
};

function fieldsOf(served, object, whole) {
  const builder = new BatchBuilder({ served });
  const bytes = Buffer.from(JSON.stringify(whole));
  builder.add({ type: 'ADDED', cluster: 'a', namespace: '', name: 'x', object, bytes });
  return builder.finish().fields;
}

const abridged = [...BUILT_IN_RULES].filter(([, { unread }]) => unread.length > 0);

test.each(abridged.map(([id]) => id))('a row of %s is the same without its unread fields', (id) => {
  const [resource, ...group] = id.split('.');
  const served = { resource, group: group.join('.'), version: 'v1' };
  const unread = unreadFieldsOf({ served });
  const usual = OBJECTS[resource] ?? { metadata, spec, status };
  // In another order of fields, the fingerprint is taken in another way.
  for (const whole of [usual, { status: usual.status, ...usual }]) {
    const object = JSON.parse(JSON.stringify(whole), (key, value) =>
      unread.includes(key) && typeof value === 'object' ? new value.constructor() : value,
    );
    expect(JSON.stringify(object).length).toBeLessThan(JSON.stringify(whole).length / 2);
    expect(fieldsOf(served, object, whole)).toEqual(fieldsOf(served, whole, whole));
  }
});
