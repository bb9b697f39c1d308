import { drawerPath } from '@/e2e/browser/support/dock';
import { button, expect } from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { test } from '@/e2e/support/node/fixtures';
import { deleteWorkloads, runDeployment } from '@/e2e/support/node/workloads';

test.afterEach(async ({ node, page }) => {
  await page.close();
  await deleteWorkloads(node);
  await node.kubectl(['uncordon', node.name]);
});

test('a drain moves what it may, waits on the budget that blocks it, and ends once that allows it', async ({
  node,
  page,
  product,
}) => {
  await Promise.all([runDeployment(node, 'db', 1), runDeployment(node, 'web', 2)]);
  await node.kubectl(['create', 'pdb', 'db', '--selector=app=db', '--min-available=1']);
  await node.kubectl(['wait', 'pdb/db', '--for=jsonpath={.status.currentHealthy}=1']);
  const dialog = page.getByRole('dialog');
  const group = (name: string) => dialog.getByRole('list', { name, exact: true });
  const podsOnNode = () =>
    node.kubectl(['get', 'pods', '--output=name', `--field-selector=spec.nodeName=${node.name}`]);

  await page.goto(linkTo(product, drawerPath('nodes', 'node', node.name, '')));
  await button(page, 'Actions').click();
  await page.getByRole('menuitem', { name: 'Drain' }).click();
  await expect(group('Blocked by a disruption budget')).toContainText('The disruption budget db');
  await expect(group('Would be evicted').getByRole('listitem')).toHaveText([/web-/, /web-/]);

  await button(page, 'Drain 1 node').click();
  await expect(dialog).toContainText('Gone: 2 pods');
  await expect(group('Blocked')).toContainText(/db-.*The disruption budget db/);
  expect(await podsOnNode()).toMatch(/^pod\/db-\S+\s*$/);

  await node.kubectl(['patch', 'pdb/db', '--patch={"spec":{"minAvailable":0}}']);
  await expect(dialog).toContainText('Result: 1 done.');
  expect(await podsOnNode()).toBe('');
  expect(await node.kubectl(['get', 'node', node.name])).toContain('SchedulingDisabled');
});
