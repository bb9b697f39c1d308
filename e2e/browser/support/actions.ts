import type { Page } from '@playwright/test';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { type Product, startProduct } from '@/e2e/support/product/product';
import type { RealCluster } from '@/e2e/support/servers/real-cluster';
import type { ApiServers } from '@/e2e/support/servers/real-fleet';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { drawerPath } from './dock';
import { button, drawer, expect, test } from './fixtures';
import { linkTo } from './site';
import { dialog } from './workbench';

interface TwoClusters {
  east(): RealCluster;
  /** It is named `prod-west`, and so is protected. */
  west(): RealCluster;
  product(): Product;
  /** A field of an object, by default in east. */
  read(what: string, path: string, cluster?: RealCluster): Promise<string>;
  /** Opens the YAML of one of east's objects in the drawer. */
  openObject(page: Page, kind: string, name: string, namespace?: string): Promise<void>;
}

const SETTINGS =
  'clusters: { east: { labels: { tier: web } }, prod-west: { labels: { tier: web } } }';

/** Gives the calling file's tests the product in front of two real API servers. */
export function withTwoClusters(): TwoClusters {
  const lifetime = new AbortController();
  let fleet: ApiServers;
  let product: Product;

  test.beforeAll(async () => {
    fleet = await borrowApiServers(['east', 'prod-west']);
    const config = scratchFolder(lifetime.signal).write('settings', SETTINGS);
    product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig, '--config', config] });
    await product.get('/api/rows', { kind: 'pods', wait: 30 });
  });

  test.afterAll(async () => {
    await product?.stop();
    await fleet?.stop();
    lifetime.abort();
  });

  const east = () => fleet.cluster('east');
  return {
    east,
    west: () => fleet.cluster('prod-west'),
    product: () => product,
    read: (what, path, cluster = east()) =>
      cluster.kubectl(['get', what, '-o', `jsonpath={${path}}`]),
    async openObject(page, kind, name, namespace) {
      await page.goto(linkTo(product, `${drawerPath(kind, 'east', name, namespace)}&tab=yaml`));
      await expect(button(drawer(page), 'Actions')).toBeVisible();
    },
  };
}

/** All that the page keeps in the browser's storage, as one text. */
export function stored(page: Page): Promise<string> {
  return page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
}

export async function choose(page: Page, action: string, menu = 'Actions'): Promise<void> {
  await button(page, menu).click();
  await page.getByRole('menuitem', { name: action }).click();
}

/** Presses Esc twice and then holds it, none of which may answer the question that it raises. */
export async function escapeToQuestion(page: Page, question: string): Promise<void> {
  await page.keyboard.press('Escape');
  await page.keyboard.down('Escape');
  await page.keyboard.down('Escape');
  await page.keyboard.up('Escape');
  await expect(dialog(page).getByRole('alert')).toContainText(question);
  await expect(button(page, 'Keep going')).toBeFocused();
}
