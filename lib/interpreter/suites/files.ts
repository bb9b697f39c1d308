import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileCause } from '@/lib/sources/files';

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/**
 * The files under a folder, in name order, down to `levels`. Links are followed, each folder once.
 * What is hidden, and node_modules, is left out.
 */
export function filesUnder(folder: string, levels = Infinity, seen = new Set<string>()): string[] {
  const names = namesIn(folder);
  const real = realpathSync(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  return names.flatMap((name) => {
    const path = join(folder, name);
    if (!isFolder(path)) return path;
    return levels > 1 ? filesUnder(path, levels - 1, seen) : [];
  });
}

export function namesIn(folder: string): string[] {
  try {
    const names = readdirSync(folder).sort();
    return names.filter((name) => !name.startsWith('.') && name !== 'node_modules');
  } catch (error) {
    throw new Error(`cannot read ${folder}: ${fileCause(error)}`);
  }
}
