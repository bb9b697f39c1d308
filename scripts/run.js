import { ensurePackages, runTool } from './shell.js';

// Runs a TypeScript file, also on a fresh clone.
await ensurePackages();
await runTool('tsx', process.argv.slice(2));
