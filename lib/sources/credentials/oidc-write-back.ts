import { accessSync, constants, readFileSync, realpathSync, renameSync } from 'node:fs';
import { statSync, writeFileSync } from 'node:fs';
import { isScalar, parseAllDocuments, visit, type Pair, type Scalar, type YAMLMap } from 'yaml';
import type { OidcConfig } from '@/lib/sources/cluster-config';

type Splice = [from: number, to: number, text: string];

/**
 * Saves new tokens as kubectl does: a provider that rotates refresh tokens has just revoked the
 * one in the file. Only the tokens' own characters change. Returns whether the file has them now.
 */
export function writeBack(stored: OidcConfig, next: OidcConfig): boolean {
  try {
    const file = realpathSync(stored.file);
    accessSync(file, constants.W_OK);
    const stats = statSync(file);
    if (!stats.isFile()) return false;
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(
      readFileSync(file),
    );
    const splices = splicesFor(text, stored, next).sort(([a], [b]) => b - a);
    if (splices.length === 0) return false;
    const edited = splices.reduce(
      (rest, [from, to, value]) => rest.slice(0, from) + value + rest.slice(to),
      text,
    );
    const draft = `${file}.${process.pid}.tmp`;
    writeFileSync(draft, edited, { mode: stats.mode });
    renameSync(draft, file);
    return true;
  } catch {
    // A read-only kubeconfig still works: the tokens live on in memory.
    return false;
  }
}

function splicesFor(text: string, stored: OidcConfig, next: OidcConfig): Splice[] {
  const splices: Splice[] = [];
  for (const document of parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false })) {
    visit(document, {
      Map(_, map) {
        const refresh = entryOf(map, 'refresh-token');
        if (!refresh || refresh.value?.value !== stored.refreshToken) return;
        const id = entryOf(map, 'id-token');
        splices.push(replace(text, refresh, next.refreshToken));
        if (id) return void splices.push(replace(text, id, next.idToken));
        const [at] = refresh.key.range!;
        const lineStart = /\r?\n *$/.exec(text.slice(0, at))?.[0];
        const separator = map.flow ? `,${lineStart ?? ' '}` : lineStart;
        splices.push([at, at, `"id-token": ${JSON.stringify(next.idToken)}${separator}`]);
      },
    });
  }
  return splices;
}

function entryOf(map: YAMLMap, name: string): Pair<Scalar, Scalar> | undefined {
  return map.items.findLast(
    (item): item is Pair<Scalar, Scalar> =>
      isScalar(item.key) && item.key.value === name && isScalar(item.value),
  );
}

function replace(text: string, { value }: Pair<Scalar, Scalar>, token = ''): Splice {
  const [from, to] = value!.range!;
  // The range of a folded value includes its last line break, and an empty value may start right at
  // the colon.
  const written = text.slice(from, to).trimEnd();
  return [from, from + written.length, (written ? '' : ' ') + JSON.stringify(token)];
}
