import { button, drawer, expect, parameters, rows, test } from '@/e2e/browser/support/fixtures';
import { pod, type Site, startSite } from '@/e2e/browser/support/site';

const ARN = 'arn:aws:eks:eu-west-1:111122223333:cluster/prod';
const LOOKALIKE = ARN.replace('/', '--');
const ODD_NAME = 'a,b & c+d=%2F#?<b>é</b>';
const MARKUP = '<img src=x onerror=alert(1)>';

const WIDGETS = {
  metadata: { name: 'widgets.example.test' },
  spec: {
    group: 'example.test',
    scope: 'Namespaced',
    names: { plural: 'widgets', singular: 'widget', kind: 'Widget' },
    versions: [{ name: 'v1', served: true, storage: true }],
  },
};

let site: Site;

test.beforeAll(async () => {
  const twin = (home: string) => (cluster) =>
    cluster.put('pods', pod('twin', { labels: { home } }));
  site = await startSite({
    [ARN]: twin('slash'),
    [LOOKALIKE]: twin('dashes'),
    [ODD_NAME]: twin('odd'),
    east: () => {},
  });
});

test.afterAll(() => site?.stop());

const objectLink = (kind: string, name: string, tab = 'summary') =>
  site.link(
    `/resources/${kind}?object-cluster=east&object-namespace=shop&object=${name}&tab=${tab}`,
  );

for (const [name, home] of [
  [ARN, 'slash'],
  [LOOKALIKE, 'dashes'],
  [ODD_NAME, 'odd'],
]) {
  test(`the cluster ${name} survives links, the scope and the drawer`, async ({ page }) => {
    await page.goto(site.link('/clusters'));
    await page.getByRole('link', { name, exact: true }).click();
    await expect(rows(page)).toHaveCount(1);
    await rows(page, name).click();
    await expect.poll(() => parameters(page, 'object-cluster')).toEqual([name]);

    await page.reload();
    await expect(drawer(page)).toContainText(`home=${home}`);
    await expect(rows(page)).toHaveCount(1);
    await expect.poll(() => parameters(page, 'cluster')).toEqual([name]);
  });
}

test('the YAML keeps modes, ambiguous strings and every digit', async ({ page, context }) => {
  site.cluster('east').putRaw(
    'configmaps',
    `{"metadata": {"name": "exact", "namespace": "shop", "managedFields": [{"manager": "helm"}]},
      "data": {"a": "on", "b": "yes", "c": "y", "d": "0644"},
      "extra": {"defaultMode": 420, "big": 9007199254740993}}`,
  );
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.goto(objectLink('configmaps', 'exact', 'yaml'));
  const yaml = page.getByRole('textbox', { name: 'YAML' });
  const lines = ['a: "on"', 'b: "yes"', 'c: "y"', 'd: "0644"', 'defaultMode: 420'];
  for (const line of [...lines, 'big: 9007199254740993']) await expect(yaml).toContainText(line);

  await expect(yaml).not.toContainText('helm');
  await page.getByLabel('Show managedFields').check();
  await expect(yaml).toContainText('manager: helm');
  await button(page, 'Copy the YAML').click();
  await expect(button(page, 'Copied')).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain('9007199254740993');
});

test('a live update leaves the YAML where it was scrolled to', async ({ page }) => {
  const put = (value: string) => {
    const entries = Array.from({ length: 300 }, (_, index) => [`key-${index}`, 'same']);
    const data = { ...Object.fromEntries(entries), 'key-150': value };
    site.cluster('east').put('configmaps', { metadata: { name: 'long', namespace: 'shop' }, data });
  };
  put('before');
  await page.goto(objectLink('configmaps', 'long', 'yaml'));
  await expect(drawer(page)).toContainText('key-0');
  await page.locator('.cm-scroller').evaluate((scroller) => scroller.scrollTo(0, 2700));
  await expect(page.getByText('key-150: before')).toBeInViewport();
  put('after');
  await expect(page.getByText('key-150: after')).toBeInViewport();
});

test('markup in names, labels and messages stays text', async ({ page }) => {
  site.cluster('east').put('clusterroles.rbac.authorization.k8s.io', {
    metadata: { name: MARKUP, labels: { note: MARKUP }, annotations: { [MARKUP]: MARKUP } },
    status: { conditions: [{ type: 'Ready', status: 'False', message: MARKUP }] },
  });
  await page.goto(site.link('/resources/clusterroles?columns=name,label:note'));
  await expect(rows(page).getByRole('gridcell')).toHaveText([MARKUP, MARKUP]);
  await rows(page).click();
  await expect(drawer(page)).toContainText(`note=${MARKUP}`);
  await page.keyboard.press('2');
  await expect(page.getByRole('tabpanel', { name: 'Conditions' })).toContainText(MARKUP);
  await expect(page.locator('img')).toHaveCount(0);
});

test('events arrive live, owners are links, and a deleted object keeps its last state', async ({
  page,
  failedRequests,
}) => {
  failedRequests.expected = true;
  const east = site.cluster('east');
  const owner = east.put('replicasets.apps', { metadata: { name: 'cart-5d9', namespace: 'shop' } });
  const cart = pod('cart');
  cart.metadata.ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'cart-5d9', uid: owner.metadata.uid },
  ];
  const { uid } = east.put('pods', cart).metadata;
  await page.goto(objectLink('pods', 'cart', 'events'));
  await expect(drawer(page)).toContainText('No recent events');

  for (const [reason, eventUid] of [
    ['OfAnEarlierPod', 'another-uid'],
    ['BackOff', uid],
  ]) {
    east.put('events', {
      metadata: { name: reason.toLowerCase(), namespace: 'shop' },
      involvedObject: { kind: 'Pod', namespace: 'shop', name: 'cart', uid: eventUid },
      type: 'Warning',
      reason,
    });
  }
  await expect(drawer(page).getByRole('listitem')).toHaveText([/BackOff/]);

  await page.getByRole('tab', { name: 'Summary' }).click();
  east.remove('pods', 'shop', 'cart');
  await expect(drawer(page)).toContainText('This object was deleted');
  await expect(drawer(page)).toContainText('shop/app:1.0');
  await page.getByRole('link', { name: 'ReplicaSet cart-5d9' }).click();
  await expect(drawer(page)).toContainText(owner.metadata.uid);

  await page.goto(objectLink('pods', 'cart'));
  await expect(drawer(page)).toContainText('Not found');
});

test('a Secret shows its keys and says that its values are hidden', async ({ page }) => {
  const data = { password: 'aHVudGVyMg==' };
  site.cluster('east').put('secrets', { metadata: { name: 'login', namespace: 'shop' }, data });
  await page.goto(objectLink('secrets', 'login', 'yaml'));
  await expect(drawer(page)).toContainText('password: ""');
  await expect(drawer(page)).toContainText('values are hidden');
});

test('a health message that equals the status is not repeated', async ({ page }) => {
  site.cluster('east').put('cronjobs.batch', {
    metadata: { name: 'resting', namespace: 'shop' },
    spec: { schedule: '0 3 * * *', suspend: true },
  });
  await page.goto(objectLink('cronjobs.batch', 'resting'));
  await expect(drawer(page).getByRole('definition').first()).toHaveText('Suspended');
  await expect(rows(page, 'resting').getByText('Suspended', { exact: true })).toHaveCount(1);
});

test("a ConfigMap's summary lists its keys, and edits the value of the chosen one", async ({
  page,
}) => {
  site.cluster('east').put('configmaps', {
    metadata: { name: 'site', namespace: 'shop' },
    data: { first: 'one', second: 'two' },
    binaryData: { logo: '/wA=' },
  });
  await page.goto(objectLink('configmaps', 'site'));
  const keys = drawer(page).getByRole('list', { name: 'Keys' });
  await expect(keys.getByRole('listitem')).toHaveText(['first', 'second', /^logo\s*binary$/]);
  await expect(keys.getByRole('button')).toHaveCount(2);
  await button(keys, 'Edit the value of second').click();
  await expect(page.getByRole('textbox', { name: 'Value' })).toHaveText('two');
});

test('a query for a cluster outside the scope names the scope, and offers to widen it', async ({
  page,
}) => {
  await page.goto(site.link('/resources/pods?cluster=east&q=twin+cluster:arn*'));
  await expect(page.getByText('The scope in the top bar is east.')).toBeVisible();
  await button(page, 'Show the whole fleet').click();
  await expect(rows(page)).toHaveCount(2);
});

test('an unknown kind loads once it is installed, however odd its objects', async ({ page }) => {
  await page.goto(site.link('/resources/widgets'));
  await expect(page.getByRole('heading', { name: 'Unknown kind' })).toBeVisible();

  const east = site.cluster('east');
  east.put('customresourcedefinitions.apiextensions.k8s.io', WIDGETS);
  east.put('widgets.example.test', {
    metadata: { name: 'odd', namespace: 'shop' },
    spec: { containers: [null, 7, { name: {}, ports: 'none' }], template: [] },
    status: { conditions: { ready: ['perhaps'] } },
  });
  await rows(page, 'odd').click();
  await expect(drawer(page)).toContainText('Labels');
  await page.getByRole('tab', { name: 'Conditions' }).click();
  await expect(drawer(page)).toContainText('- perhaps');
});
