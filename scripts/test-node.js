import { ensureProduct } from './product.js';
import { ensurePackages, runTool } from './shell.js';

await ensurePackages();
// A machine that cannot host the node is told so before anything is built or installed.
await runTool('tsx', ['e2e/support/node/check-machine.ts']);
await ensureProduct();
await runTool('@playwright/test', [
  'test',
  '--config=playwright.node.config.ts',
  ...process.argv.slice(2),
]);
