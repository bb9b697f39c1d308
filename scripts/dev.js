import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundle } from './bundle.js';
import { ensurePackages, ROOT } from './shell.js';

// Pages and routes reload as they are edited. The cache is bundled here once, so restart for it.
const folder = join(ROOT, 'node_modules', '.cache', 'fleetglass');
await ensurePackages();
await bundle(folder, true);
writeFileSync(join(folder, 'package.json'), '{ "type": "module" }\n');
process.chdir(ROOT);
await import(pathToFileURL(join(folder, 'command.js')).href);
