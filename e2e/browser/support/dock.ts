import { expect, type Locator, type Page } from '@playwright/test';

export const dock = (page: Page): Locator => page.getByRole('region', { name: 'Dock' });

/** The lines of the terminal that is shown. */
export const screen = (page: Page): Locator => dock(page).locator('.xterm-rows:visible');

/** Waits for a terminal that is connected and has the focus, and types a line into it. */
export async function typeLine(page: Page, line: string): Promise<void> {
  await expect(screen(page)).toContainText(/[$#]/);
  await expect(dock(page).locator('.xterm-helper-textarea:focus')).toHaveCount(1);
  await page.keyboard.insertText(line);
  await page.keyboard.press('Enter');
}

/** The path of a table with this object in its drawer. */
export function drawerPath(
  kind: string,
  cluster: string,
  name: string,
  namespace = 'default',
): string {
  const object = { 'object-cluster': cluster, 'object-namespace': namespace, object: name };
  return `/resources/${kind}?${new URLSearchParams(object)}`;
}
