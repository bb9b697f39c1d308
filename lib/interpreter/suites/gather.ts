import { basename, relative, resolve, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { messageOf } from '@/lib/api/errors';
import type { ImportFile } from '@/lib/api/features/interpreters';
import { isImportable } from '@/lib/api/values/interpreters';
import { argoKeyOfPath } from '@/lib/interpreter/import/argo-rule';
import { isRecord } from '@/lib/kube/object';
import { readTextFile } from '@/lib/sources/files';
import { readManifests } from '@/lib/yaml/manifests';
import { filesUnder, isFolder } from './files';

/** What a user names on the command line: a file, a folder, a URL, or `-` for standard input. */

const DOWNLOAD_MS = 30_000;

export function isUrl(place: string): boolean {
  return /^https?:\/\//.test(place);
}

export function withSlashes(path: string): string {
  return path.replaceAll(sep, '/');
}

/** The files that may hold rules. One that is named is always taken, wherever it lies. */
export async function gatherFiles(places: string[], recursive: boolean): Promise<ImportFile[]> {
  const files: ImportFile[] = [];
  for (const place of new Set(places)) {
    const paths = isFolder(place) ? importableUnder(place, recursive) : [place];
    for (const path of paths) files.push({ path: importPathOf(path), text: await readText(path) });
  }
  return files;
}

/** The objects in a file, or at the top of a folder. */
export async function gatherObjects(place: string): Promise<Record<string, unknown>[]> {
  const objects: Record<string, unknown>[] = [];
  for (const path of isFolder(place) ? importableUnder(place, false) : [place]) {
    const text = await readText(path);
    try {
      objects.push(...objectsIn(text));
    } catch (error) {
      throw new Error(`${path}: ${messageOf(error)}`);
    }
  }
  return objects;
}

function objectsIn(text: string): Record<string, unknown>[] {
  return readManifests(text).flatMap(({ value, lineOf }) => {
    const items: unknown[] = Array.isArray(value) ? value : [value];
    if (items.every(isRecord)) return items;
    throw new Error(`line ${lineOf([])} does not start an object`);
  });
}

function importableUnder(folder: string, recursive: boolean): string[] {
  const all = filesUnder(folder, recursive ? Infinity : 1);
  const paths = all.filter((path) => isImportable(withSlashes(relative(folder, path))));
  if (paths.length > 0) return paths;
  const hint = recursive ? '' : ' at its top';
  throw new Error(`${folder} has no YAML, JSON or health.lua files${hint}.`);
}

/** A path that keeps a script's group and kind, and that an import does not pass over. */
function importPathOf(place: string): string {
  if (place === '-') return 'standard input';
  const given = withSlashes(place);
  const path =
    given.endsWith('.lua') && !argoKeyOfPath(given) ? withSlashes(resolve(place)) : given;
  return [path, path.split('/').slice(-3).join('/')].find(isImportable) ?? basename(path);
}

async function readText(place: string): Promise<string> {
  if (isUrl(place)) return download(place);
  if (place !== '-') return readTextFile(place);
  if (process.stdin.readableEnded) throw new Error('Only one file can be "-", standard input.');
  return legacyHookDecode(await buffer(process.stdin));
}

async function download(url: string): Promise<string> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_MS) });
    if (!response.ok) throw new Error(`the answer is ${response.status}`);
    return legacyHookDecode(new Uint8Array(await response.arrayBuffer()));
  } catch (error) {
    throw new Error(`cannot read ${url}: ${fetchCause(error)}`);
  }
}

/** `fetch` says only that it failed, and keeps the reason inside. */
export function fetchCause(error: unknown): string {
  const cause = error instanceof Error ? error.cause : undefined;
  return messageOf(cause ?? '') || messageOf(error);
}
