import { join } from 'node:path';
import { ensureProduct } from './product.js';
import { ensurePackages, ROOT, runTool } from './shell.js';

await ensurePackages();

// The quick checks come first, so that a slip is reported before minutes of tests have run.
await Promise.all([
  runTool('eslint', ['--max-warnings=0', '.']),
  ensureProduct()
    .then(() => runTool('typescript-native', []))
    .then(() => runTool('tsx', ['scripts/openapi/generate.ts', '--check']))
    .then(() => runTool('prettier', ['--check', '--log-level=warn', '.'])),
]);

// See e2e/support/product/compile-cache.cjs. The next build removes the folder.
process.env.TEST_COMPILE_CACHE = join(ROOT, '.next', 'compile-cache');

// Each suite spends much of its time waiting, which leaves the processor to the other.
await Promise.all([
  runTool('vitest', ['run'], { keepsGoing: true }),
  runTool('@playwright/test', ['test'], { printsAtEnd: true, keepsGoing: true }),
]);
