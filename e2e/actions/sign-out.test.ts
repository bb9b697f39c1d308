import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { post, preview, runLines } from '@/e2e/support/product/actions';
import { clientOf, startProduct } from '@/e2e/support/product/product';
import { asUser, behindProxy, grant, may } from '@/e2e/support/product/team';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { CORE } from '@/e2e/support/servers/workloads';

const BOTH = ['east', 'west'];
const WAVES = { order: [['east'], ['west']], steadySeconds: 600, timeoutSeconds: 600 };

let fleet, product, ann;

beforeAll(async () => {
  fleet = await borrowApiServers(BOTH);
  for (const name of BOTH) {
    const subject = { kind: 'User', name: 'ann' };
    await grant(fleet.cluster(name), { subject, rules: [may(['*'], ['configmaps'])] });
  }
  const args = ['--kubeconfig', fleet.kubeconfig, '--sign-out-url=https://proxy.example.test/out'];
  product = await startProduct(behindProxy(args));
  ann = asUser(product, 'ann');
  await ann.get('/api/rows', { kind: 'configmaps', wait: 30 });
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
});

/** Applies a ConfigMap in waves, calls `interrupt` while the first one waits, and returns the results. */
async function interruptedRun(user, name, interrupt) {
  const manifest = JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
  const action = { type: 'apply', manifest, clusters: BOTH };
  const lines = [];
  let interrupted;
  for await (const line of runLines(user, action, await preview(user, action), WAVES)) {
    lines.push(line);
    if (line.wave?.state === 'waiting') await (interrupted ??= interrupt(lines[0].run));
  }
  const second = await fleet.cluster('west').request('GET', `${CORE}/configmaps/${name}`);
  expect(second.status).toBe(404);
  return lines.filter(({ outcome }) => outcome);
}

const skippedWith = (message) => [{ outcome: 'done' }, { outcome: 'skipped', message }];

test("signing out cancels that user's runs", async () => {
  const results = await interruptedRun(ann, 'left', () => post(ann, '/api/signout', {}));
  expect(results).toMatchObject(
    skippedWith('The run was cancelled before it. You have signed out.'),
  );
});

test("another user's sign-out leaves a run alone", async () => {
  const results = await interruptedRun(ann, 'kept', async (run) => {
    expect((await post(asUser(product, 'bob'), '/api/signout', {})).status).toBe(200);
    await ann.fetch(`/api/actions?run=${run}`, { method: 'DELETE' });
  });
  expect(results).toMatchObject(skippedWith('The run was cancelled before it.'));
});

test('revoking a personal credential cancels the run that was started with it', async () => {
  const { users } = parse(await (await ann.fetch('/api/kubeconfig')).text());
  const script = clientOf(product.url, { authorization: `Bearer ${users[0].user.token}` });
  const [{ id }] = (await ann.get('/api/credentials')).items;
  const results = await interruptedRun(script, 'revoked', () =>
    ann.fetch(`/api/credentials?id=${id}`, { method: 'DELETE' }),
  );
  expect(results).toMatchObject(
    skippedWith('The run was cancelled before it. Your credential has expired or was revoked.'),
  );
});
