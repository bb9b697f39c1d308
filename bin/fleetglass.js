#!/usr/bin/env node
import { existsSync } from 'node:fs';

const command = new URL('../dist/command.js', import.meta.url);
if (!existsSync(command)) {
  console.error('fleetglass: it is not built yet. Run "npm run build" in its folder.');
  process.exit(1);
}
await import(command.href);
