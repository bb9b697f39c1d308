import { Deferred } from '@/lib/interpreter/lua/deferred';
import { isRecord } from '@/lib/kube/object';
import { BracketScanner } from '@/lib/sources/api-server/bracket-scanner';

const KEY = Buffer.from('"managedFields":[');

/**
 * A placeholder for the list while the rest is parsed, which shows that the list was the metadata's
 * own.
 */
const MARK = Math.random();

/** An object for a script. Its managedFields, which hardly any script reads, are parsed on demand. */
export function parseForScript(json: Buffer): object {
  const parse = (text: string): Record<string, unknown> =>
    JSON.parse(text) as Record<string, unknown>;
  const key = json.indexOf(KEY);
  if (key < 0) return parse(json.toString());

  const from = key + KEY.length - 1;
  const scanner = new BracketScanner(1);
  const to = scanner.next(json, scanner.skipArray(json, scanner.next(json, from))) + 1;
  const object = parse(`${json.toString('utf8', 0, from)}${MARK}${json.toString('utf8', to)}`);
  const { metadata } = object;
  if (!isRecord(metadata) || metadata.managedFields !== MARK) return parse(json.toString());
  metadata.managedFields = new Deferred(() => parse(json.toString('utf8', from, to)));
  return object;
}
