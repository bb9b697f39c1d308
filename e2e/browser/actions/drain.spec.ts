import type { Route } from '@playwright/test';
import { choose, escapeToQuestion, withTwoClusters } from '@/e2e/browser/support/actions';
import { button, expect, expectAccessible, test } from '@/e2e/browser/support/fixtures';
import { dialog } from '@/e2e/browser/support/workbench';
import { pod } from '@/e2e/support/objects';
import { CORE } from '@/e2e/support/servers/workloads';

const { east, read, openObject } = withTwoClusters();

async function addNodeWith(nodeName: string, object: ReturnType<typeof pod>, spec = {}) {
  await east().create('/api/v1/nodes', { metadata: { name: nodeName } });
  await east().create(`${CORE}/pods`, {
    ...object,
    spec: { ...(object.spec as object), ...spec, nodeName },
  });
}

test('a drain asks about a bare pod, names the budget that blocks it, and follows the pod out', async ({
  page,
}) => {
  const budgets = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';
  const allow = (disruptionsAllowed: number) =>
    east().request('PATCH', `${budgets}/db/status`, {
      status: { observedGeneration: 1, disruptionsAllowed },
    });
  await addNodeWith('worker', pod('db-0', { labels: { app: 'db' } }));
  await east().request('PATCH', `${CORE}/pods/db-0/status`, {
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
  });
  await east().create(budgets, {
    metadata: { name: 'db' },
    spec: { minAvailable: 1, selector: { matchLabels: { app: 'db' } } },
  });
  await allow(0);
  const group = (name: string) => dialog(page).getByRole('list', { name, exact: true });

  await openObject(page, 'nodes', 'worker', '');
  await choose(page, 'Drain');
  await expect(group('Would stop the drain')).toContainText('db-0 No controller would replace it.');
  await dialog(page).getByLabel('Also evict 1 pod that no controller would replace').check();
  await expect(group('Blocked by a disruption budget')).toContainText('The disruption budget db');
  await expectAccessible(page);
  await button(page, 'Drain 1 node').click();
  await expect(group('Blocked')).toContainText('The disruption budget db');
  await escapeToQuestion(page, 'Stop the drain?');
  await page.keyboard.press('Enter');
  await expect(dialog(page).getByRole('alert')).toBeHidden();
  await allow(1);
  await expect(group('Terminating')).toContainText('db-0');
  await east().request('DELETE', `${CORE}/pods/db-0`, { gracePeriodSeconds: 0 });
  await expect(dialog(page)).toContainText('Result: 1 done.');
});

test("a drain's timeout that is typed during a dry run is kept, and a failed dry run undoes its options", async ({
  page,
  failedRequests,
}) => {
  await addNodeWith('options', pod('scratch-0'), { volumes: [{ name: 'scratch', emptyDir: {} }] });
  await openObject(page, 'nodes', 'options', '');
  await choose(page, 'Drain');
  const force = dialog(page).getByLabel('that no controller would replace');
  const emptyDir = dialog(page).getByLabel('with an emptyDir volume');
  await expect(force).toBeVisible();
  const held: Route[] = [];
  await page.route('**/api/actions/preview', (route) => void held.push(route));
  const tickBoth = async () => {
    held.length = 0;
    await force.check();
    await expect.poll(() => held.length).toBe(1);
    await emptyDir.check();
    await expect.poll(() => held.length).toBe(2);
    return held[1]!;
  };

  failedRequests.expected = true;
  await (await tickBoth()).abort();
  await expect(dialog(page)).toContainText('The connection to Fleetglass was lost.');
  await expect(force).not.toBeChecked();
  await expect(emptyDir).not.toBeChecked();

  const second = await tickBoth();
  await dialog(page).getByLabel('Give up on a node after').fill('1');
  await second.continue();
  await button(page, 'Drain 1 node').click();
  await expect(dialog(page)).toContainText('timed out after 1 s');
});

test('a stopped drain says first that the node stays cordoned, and offers to uncordon it', async ({
  page,
}) => {
  await addNodeWith('spare', pod('slow-0'));
  await openObject(page, 'nodes', 'spare', '');
  await choose(page, 'Drain');
  await dialog(page).getByLabel('Also evict 1 pod that no controller would replace').check();
  await button(page, 'Drain 1 node').click();
  await expect(dialog(page).getByRole('list', { name: 'Terminating' })).toContainText('slow-0');
  await escapeToQuestion(page, 'Stop the drain?');
  await button(page, 'Stop the drain').click();
  await expect(dialog(page).getByText('The node stays cordoned.')).toHaveText(
    'The node stays cordoned. The drain was cancelled, with 0 of 1 pod gone.',
  );
  expect(await read('node/spare', '.spec.unschedulable')).toBe('true');

  await button(page, 'Uncordon 1 node').click();
  await button(page, 'Uncordon 1 object').click();
  await expect(dialog(page)).toContainText('Result: 1 done.');
  expect(await read('node/spare', '.spec.unschedulable')).toBe('');
});
