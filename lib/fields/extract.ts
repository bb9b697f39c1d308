import { USES } from '@/lib/api/values/keys';
import { free } from '@/lib/async/garbage';
import { referenceFields, referencesOf } from '@/lib/kinds/references';
import { parseLosslessJson, stringifyLosslessJson } from '@/lib/kube/json';
import { everyValueAt } from '@/lib/kube/selectors/jsonpath';
import { parseSteps, type Step } from '@/lib/kube/selectors/jsonpath-syntax';
import { joinValues, NO_VALUES } from '@/lib/kube/values/value-list';
import { type Block, type Body, unpackBlock } from '@/lib/storage/bodies/block';
import type { Packed } from '@/lib/storage/columns/packed';
import { packerFor } from '@/lib/storage/columns/packer';
import { type Descent, ITEMS, parsePartly, Wanted } from './partial-json';

export interface TypeMeta {
  apiVersion: string;
  kind: string;
}

export interface ExtractJob {
  kind: string;
  /** Field paths, or `USES`. */
  keys: string[];
  /** Those of one block must be side by side. */
  bodies: Body[];
  /** One for each body, since the items of a list lack these two fields. */
  types: TypeMeta[];
  /** The limit on the distinct values of all keys together. */
  mostBytes: number;
}

export interface FieldCalls {
  /** For each key, its values in each body, or undefined for one whose values broke the limit. */
  extract(job: ExtractJob): (Packed | undefined)[];
}

interface Extractor {
  /** What it reads of an object. */
  wanted: Wanted;
  /** Text without which an object has no value. */
  needle?: Buffer;
  read(object: unknown): string[];
}

/** An int64 that a double cannot hold. Looking for one in the few values is quicker than in all the text. */
const MAY_BE_ROUNDED = /[\0:,[]-?\d{16}/;

const TYPE_FIELDS = ['apiVersion', 'kind'];

/** A shorter key is found too often for the search to pay. */
const SHORTEST_NEEDLE = 5;

/** No encoder escapes these characters. The text of a list's item lacks its type. */
function canBeSought(key: string): boolean {
  return /^[\w./-]+$/.test(key) && !TYPE_FIELDS.includes(key);
}

/** Up to the first step that looks at more than one field, from which on everything is parsed. */
function descentOf([step, next, ...rest]: (Step | undefined)[]): Descent[] {
  if (step?.type === 'field') return [step.name, ...descentOf([next, ...rest])];
  if (step?.type === 'index' || step?.type === 'slice')
    return [ITEMS, ...descentOf([next, ...rest])];
  const isSearch = step?.type === 'descend' && next?.type === 'field' && canBeSought(next.name);
  return isSearch ? [{ anywhere: next.name }] : [];
}

function needleOf(steps: Step[]): Buffer | undefined {
  const name = steps.findLast((step) => step.type === 'field')?.name ?? '';
  return canBeSought(name) && name.length >= SHORTEST_NEEDLE ? Buffer.from(`${name}"`) : undefined;
}

function textOf(value: unknown): string {
  if (typeof value !== 'object') return `${value}`;
  try {
    return stringifyLosslessJson(value);
  } catch {
    // One object that overflows the stack must not fail the path for all others.
    return '(nested too deeply)';
  }
}

/** A path that ends at a list has the list's items as its values. */
function pathExtractor(path: string): Extractor {
  const steps = parseSteps(path);
  const read = (object: unknown): string[] =>
    everyValueAt(steps, object)
      .flat()
      .filter((value) => value !== null)
      .map(textOf);
  return { wanted: new Wanted().add(descentOf(steps)), needle: needleOf(steps), read };
}

function usesExtractor(kind: string): Extractor {
  const wanted = new Wanted();
  for (const steps of referenceFields(kind))
    wanted.add(steps.map((one) => (one === '*' ? ITEMS : one)));
  return { wanted, read: (object) => referencesOf(object, kind) };
}

function valuesOf({ wanted, needle, read }: Extractor, json: Buffer, type: TypeMeta): string {
  if (needle && !json.includes(needle)) return NO_VALUES;
  const readBy = (parse: (text: string) => unknown): string =>
    joinValues(read(withType(parsePartly(json, wanted, parse) as Partial<TypeMeta>, type)));
  const values = readBy(JSON.parse);
  return MAY_BE_ROUNDED.test(values) ? readBy(parseLosslessJson) : values;
}

export function extract({
  kind,
  keys,
  bodies,
  types,
  mostBytes,
}: ExtractJob): (Packed | undefined)[] {
  const columns = keys.map((key) => ({
    extractor: key === USES ? usesExtractor(kind) : pathExtractor(key),
    packer: packerFor('shared'),
    distinct: new Set<string>(),
    bytes: 0,
  }));
  const going = new Set(columns);
  let bytes = 0;

  let open: { block: Block; texts: Buffer[] } | undefined;
  bodies.forEach(({ block, place }, index) => {
    if (open?.block !== block) {
      if (open) free(open.texts[0]!);
      open = { block, texts: unpackBlock(block) };
    }
    for (const column of going) {
      const values = valuesOf(column.extractor, open.texts[place]!, types[index]!);
      column.packer.add(values);
      if (column.distinct.size === column.distinct.add(values).size) continue;
      column.bytes += values.length;
      if ((bytes += values.length) <= mostBytes) continue;
      const largest = [...going].reduce((most, one) => (one.bytes > most.bytes ? one : most));
      going.delete(largest);
      largest.distinct.clear();
      largest.packer.finish();
      bytes -= largest.bytes;
    }
  });
  return columns.map((column) => (going.has(column) ? column.packer.finish() : undefined));
}

function withType(object: Partial<TypeMeta>, { apiVersion, kind }: TypeMeta): object {
  object.apiVersion ??= apiVersion;
  object.kind ??= kind;
  return object;
}
