import type { Locator, Page } from '@playwright/test';
import type { Product } from '@/e2e/support/product/product';
import { objectOf, type Rule } from '@/lib/api/features/rule';
import type { KubeObject } from '@/lib/kube/object';
import { button, expect } from './fixtures';

export const TARGET = { apiVersion: 'example.test/v1', kind: 'Kiln' };
export const KILNS = 'kilns.example.test';

export const KILN_DEFINITION = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: KILNS },
  spec: {
    group: 'example.test',
    scope: 'Namespaced',
    names: { plural: 'kilns', singular: 'kiln', kind: 'Kiln' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
        },
      },
    ],
  },
};

export function kiln(name: string, heat: number, spec: object = {}): KubeObject {
  return { ...TARGET, metadata: { name, namespace: 'default' }, spec, status: { heat } };
}

export const healthyBelow = (heat: number): string =>
  `function InterpretHealth(obj)\n  return obj.status.heat < ${heat}\nend\n`;

export function kilnRule(name: string, scripts: Rule['scripts'], metadata?: object): KubeObject {
  return objectOf({ name, target: TARGET, scripts }, metadata);
}

export async function putRule(product: Product, rule: KubeObject): Promise<void> {
  const response = await product.fetch(`/api/interpreters/${rule.metadata.name}`, {
    method: 'PUT',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(rule),
  });
  expect(response.ok, await response.text()).toBe(true);
}

export const editor = (page: Page): Locator => page.getByRole('textbox', { name: / script$/ });

export const result = (page: Page): Locator => page.getByRole('region', { name: 'Result' });

export const dialog = (page: Page): Locator => page.getByRole('dialog');

/** Pastes over an editor's text, so that nothing is indented or closed. */
export async function write(box: Locator, text: string): Promise<void> {
  await box.click({ position: { x: 4, y: 4 } });
  await box.press('ControlOrMeta+a');
  await box.evaluate((element, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', pasted);
    element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  }, text);
}

/** Opens the preview, and saves once it has come to this finding. */
export async function previewAndSave(page: Page, finding: string): Promise<void> {
  await button(page, 'Preview and save').click();
  await expect(dialog(page)).toContainText(finding);
  await button(dialog(page), 'Save').click();
  await expect(dialog(page)).toBeHidden();
}

export async function rollBack(page: Page, revision: number, finding: string): Promise<void> {
  await button(page, 'Revisions').click();
  await button(dialog(page), new RegExp(`^Revision ${revision} `)).click();
  await button(dialog(page), `Roll back to revision ${revision}…`).click();
  await expect(dialog(page)).toContainText(finding);
  await button(dialog(page), 'Roll back').click();
  await expect(dialog(page)).toBeHidden();
}
