import { ensurePackages, runTool } from './shell.js';

await ensurePackages();
await runTool('vitest', ['run', '--project=unit', ...process.argv.slice(2)]);
