import { ensureProduct } from './product.js';
import { ensurePackages, runTool } from './shell.js';

await ensurePackages();
await runTool('prettier', ['--check', '--log-level=warn', '.']);
await runTool('eslint', ['--max-warnings=0', '.']);
await ensureProduct();
await runTool('typescript', []);
await runTool('vitest', ['run']);
await runTool('@playwright/test', ['test']);
