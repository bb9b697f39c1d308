import type { Locator, Page } from '@playwright/test';

/** The line of the demo's bad release, once it has reached both clusters. */
export function cartProblem(page: Page): Locator {
  return page
    .getByRole('region', { name: 'What is broken' })
    .getByRole('listitem')
    .filter({ hasText: /shop \/ cart.*(CrashLoopBackOff|Error).*Pods in 2 clusters/ });
}

/** Opens the undo of that release, and fills in the confirmation without submitting it. */
export async function rollBack(page: Page): Promise<void> {
  await cartProblem(page).getByRole('button', { name: 'Undo rollout' }).click();
  await page.getByRole('dialog').getByRole('textbox').fill('2 clusters');
}
