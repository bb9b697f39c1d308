import { join } from 'node:path';
import { chromium, expect, type Page } from '@playwright/test';
import { cartProblem, rollBack } from '@/e2e/browser/support/incident';
import { editor, result, write } from '@/e2e/browser/support/workbench';
import { CHROMIUM_ARGS, findChromium } from '@/e2e/browser/support/chromium';
import { startProduct } from '@/e2e/support/product/product';
import { ensureProduct } from './product.js';

// Writes the pictures of docs/images from the demo fleet.
const IMAGES = join(import.meta.dirname, '..', 'docs', 'images');

/** The demo's first outage begins within a minute. */
const OUTAGE_WAIT_MS = 90_000;

const STRICTER_HEALTH = `function InterpretHealth(obj)
  local ready = obj.status and obj.status.readyReplicas or 0
  print(obj.spec.engine, "has", ready, "ready")

  -- A database without a standby is one failure from an outage.
  return ready >= 2 and ready >= obj.spec.replicas
end
`;

async function shoot(page: Page, name: string): Promise<void> {
  await expect(page.getByRole('heading', { name: 'Loading' })).toHaveCount(0);
  await page.screenshot({ path: join(IMAGES, name) });
}

await ensureProduct();
const browser = await chromium.launch({
  executablePath: await findChromium(),
  // Hinting spaces letters unevenly.
  args: [...CHROMIUM_ARGS, '--font-render-hinting=none'],
});
const product = await startProduct({ args: ['--demo'] });
try {
  const page = await browser.newPage({
    viewport: { width: 1680, height: 900 },
    deviceScaleFactor: 1.5,
    reducedMotion: 'reduce',
  });
  await page.goto(product.link);
  await page.getByRole('button', { name: '6/6 live' }).waitFor();

  await page.setViewportSize({ width: 1440, height: 800 });
  const problem = cartProblem(page);
  await expect(problem).toContainText(/\d\d Pods/, { timeout: OUTAGE_WAIT_MS });
  await expect(page.getByRole('main')).not.toContainText('Syncing', { timeout: OUTAGE_WAIT_MS });
  await shoot(page, 'overview.png');
  await page.setViewportSize({ width: 1440, height: 900 });
  await page.keyboard.press('?');
  await page.getByRole('dialog').waitFor();
  await shoot(page, 'keys.png');
  await page.keyboard.press('Escape');
  await page.setViewportSize({ width: 1440, height: 800 });
  for (const [lead, text] of [
    ['Logs', 'session.store_url'],
    ['Changes', 'cart:2.9.0'],
    ['Compare', 'cart:2.9.0'],
  ] as const) {
    await problem.getByRole('link', { name: lead }).click();
    await expect(page.getByRole('main')).toContainText(text);
    await shoot(page, `${lead.toLowerCase()}.png`);
    await page.goBack();
  }
  await rollBack(page);
  await shoot(page, 'undo.png');

  await page.setViewportSize({ width: 1680, height: 900 });
  const columns = 'name,health,cluster,namespace,status,restarts';
  await page.goto(`${product.url}/resources/pods?sort=health,-restarts&columns=${columns}`);
  await page.getByRole('row').filter({ hasText: 'CrashLoopBackOff' }).first().click();
  await expect(page.getByRole('complementary')).toContainText(/Last exit.*Write a rule/s);
  await shoot(page, 'table.png');

  await page.setViewportSize({ width: 1440, height: 800 });
  await page.goto(`${product.url}/explore`);
  await page.getByRole('link', { name: /cluster-label:env=prod.*StatefulSets/ }).waitFor();
  await page.getByRole('button', { name: 'Team ns-label:team' }).waitFor();
  await shoot(page, 'explore.png');

  await page.setViewportSize({ width: 1440, height: 640 });
  await page.goto(`${product.url}/resources/pods?q=ns:shop&by=image&by=cluster&layout=pivot`);
  await page.getByRole('table', { name: 'Groups' }).waitFor();
  await shoot(page, 'groups.png');

  await page.setViewportSize({ width: 1440, height: 860 });
  await page.goto(`${product.url}/resources/pods?q=cart&cluster=dev-eu-1`);
  await page.getByRole('row').filter({ hasText: 'cart-' }).first().waitFor();
  await page.keyboard.press('!');
  await page.getByRole('button', { name: /^Run in \d+ pods/ }).waitFor();
  await page.keyboard.type('cat /etc/os-release\n');
  await page.getByText('Exit code 0').first().waitFor();
  await shoot(page, 'dock.png');

  await page.setViewportSize({ width: 1440, height: 760 });
  await page.goto(`${product.url}/interpreters/workbench?rule=demo-databases`);
  await expect(result(page)).toContainText('Healthy');
  await write(editor(page), STRICTER_HEALTH);
  await expect(result(page)).toContainText('Printed');
  // This opens the completions after `obj.spec.` without an edit, so the result stays.
  await editor(page).getByText('obj.spec.replicas').click();
  await page.keyboard.press('End');
  for (let left = 'replicas'.length; left > 0; left--) await page.keyboard.press('ArrowLeft');
  await page.keyboard.press('Control+Space');
  await page.getByRole('option', { name: 'engine' }).waitFor();
  await shoot(page, 'workbench.png');

  await page.getByRole('button', { name: 'Preview and save' }).click();
  await page.getByRole('button', { name: 'Save', exact: true }).waitFor();
  await page.getByRole('textbox', { name: 'Changes to Health' }).waitFor();
  await shoot(page, 'preview.png');

  await page.setViewportSize({ width: 1440, height: 640 });
  await page.goto(`${product.url}/clusters`);
  await page.getByRole('button', { name: 'Pause dev-eu-1' }).click();
  await page.mouse.move(0, 0);
  await page.getByText('Stale', { exact: true }).waitFor({ timeout: OUTAGE_WAIT_MS });
  await shoot(page, 'clusters.png');

  await page.setViewportSize({ width: 1440, height: 720 });
  await page.goto(`${product.url}/cache?sort=-bytes&open=pods`);
  await page.getByRole('table', { name: 'Caches' }).waitFor();
  await shoot(page, 'cache.png');

  await page.goto(`${product.url}/clusters`);
  await page.getByRole('button', { name: 'Resume dev-eu-1' }).click();
  await page.getByRole('button', { name: '6/6 live' }).waitFor({ timeout: OUTAGE_WAIT_MS });
  await page.goto(`${product.url}/controllers?open=event-source/changesources.data.example.com`);
  await page.getByRole('button', { name: 'Not live 0' }).waitFor();
  await shoot(page, 'controllers.png');

  await page.goto(`${product.url}/event-types?open=com.example.order.placed`);
  await page.getByRole('table', { name: /^Emitters of/ }).waitFor();
  await shoot(page, 'event-types.png');
} finally {
  await browser.close();
  await product.stop();
}
