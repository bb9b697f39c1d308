import { ensureProduct } from './product.js';
import { ensurePackages, runTool } from './shell.js';

await ensurePackages();
await Promise.all([
  runTool('prettier', ['--check', '--log-level=warn', '.']).then(() =>
    runTool('eslint', ['--max-warnings=0', '.']),
  ),
  ensureProduct()
    .then(() => runTool('typescript-native', []))
    .then(() => runTool('tsx', ['scripts/openapi/generate.ts', '--check'])),
]);
await runTool('vitest', ['run']);
await runTool('@playwright/test', ['test']);
