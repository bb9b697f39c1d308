import { free } from '@/lib/async/garbage';
import { referenceFields, referencesOf } from '@/lib/kinds/references';
import { stringifyLosslessJson } from '@/lib/kube/json';
import { everyValueAt } from '@/lib/kube/selectors/jsonpath';
import { parseSteps, type Step } from '@/lib/kube/selectors/jsonpath-syntax';
import { joinValues, NO_VALUES } from '@/lib/kube/values/value-list';
import { type Block, type Body, unpackBlock } from '@/lib/storage/bodies/block';
import type { Packed } from '@/lib/storage/columns/packed';
import { packerFor } from '@/lib/storage/columns/packer';
import { type Descent, ITEMS, parsePartly, Wanted } from './partial-json';

/** The one key that is read from whole objects and is no path. */
export const USES = 'uses';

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
}

export interface FieldCalls {
  /** For each key, its values in each body. */
  extract(job: ExtractJob): Packed[];
}

interface Extractor {
  /** What it reads of an object. */
  descents: Descent[][];
  /** Text without which an object has no value. */
  needle?: Buffer;
  read(object: unknown): string[];
}

const TYPE_FIELDS = ['apiVersion', 'kind'];

/** Up to the first step that looks at more than one field, from which on everything is parsed. */
function descentOf(steps: Step[]): Descent[] {
  const descent: Descent[] = [];
  for (const step of steps) {
    if (step.type === 'field') descent.push(step.name);
    else if (step.type === 'index' || step.type === 'slice') descent.push(ITEMS);
    else break;
  }
  return descent;
}

/** The path's last key as JSON has it. No encoder escapes these characters. */
function needleOf(steps: Step[]): Buffer | undefined {
  const name = steps.findLast((step) => step.type === 'field')?.name ?? '';
  return /^[\w./-]{5,}$/.test(name) && !TYPE_FIELDS.includes(name)
    ? Buffer.from(`${name}"`)
    : undefined;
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
  return { descents: [descentOf(steps)], needle: needleOf(steps), read };
}

function usesExtractor(kind: string): Extractor {
  return {
    descents: referenceFields(kind).map((steps) => steps.map((one) => (one === '*' ? ITEMS : one))),
    read: (object) => referencesOf(object, kind),
  };
}

export function extract({ kind, keys, bodies, types }: ExtractJob): Packed[] {
  const extractors = keys.map((key) => (key === USES ? usesExtractor(kind) : pathExtractor(key)));
  const wanted = new Wanted();
  for (const descent of extractors.flatMap(({ descents }) => descents)) wanted.add(descent);
  const packers = keys.map(() => packerFor('shared'));

  let open: { block: Block; texts: Buffer[] } | undefined;
  bodies.forEach(({ block, place }, index) => {
    if (open?.block !== block) {
      if (open) free(open.texts[0]!);
      open = { block, texts: unpackBlock(block) };
    }
    const json = open.texts[place]!;
    let object: object | undefined;
    extractors.forEach(({ needle, read }, at) => {
      if (!object && needle && !json.includes(needle)) return packers[at]!.add(NO_VALUES);
      object ??= withType(parsePartly(json, wanted) as Partial<TypeMeta>, types[index]!);
      packers[at]!.add(joinValues(read(object)));
    });
  });
  return packers.map((packer) => packer.finish());
}

function withType(object: Partial<TypeMeta>, { apiVersion, kind }: TypeMeta): object {
  object.apiVersion ??= apiVersion;
  object.kind ??= kind;
  return object;
}
