import { isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from 'yaml';
import { LABEL_COLUMN_PREFIX } from '@/lib/api/window';
import { writePath } from '@/lib/formats/keys';
import { termFor } from '@/lib/formats/query-syntax';
import { isRecord } from '@/lib/kube/object';
import { isSecretObject } from '@/lib/kube/secrets/secret';

/** A field of the YAML view, or an item of a list of plain values. */
export interface YamlField {
  /** It stays the same when lines above the field come and go. */
  id: string;
  /** Counted from 1. */
  line: number;
  /**
   * With `[*]` for each index, or `label:KEY` for a label, which needs no pass over the objects.
   * Undefined for a field that cannot be asked for.
   */
  path: string | undefined;
  /** Why there is no path. */
  refusal: string;
  /** The term that selects the objects which are like this one here. */
  term: string;
  /** Its values are plain, and so can be a column or a group key. */
  isPlain: boolean;
}

type Step = string | number;

const SECRET_VALUES = ['data', 'stringData'];
/** Longer text is a document, which only its own object would match. */
const LONGEST_VALUE = 200;

const isPlain = (value: unknown): boolean => typeof value !== 'object' || value === null;

function refusalOf(holder: unknown, step: Step, depth: number): string {
  if (typeof step === 'number') return '';
  if (isSecretObject(holder) && SECRET_VALUES.includes(step))
    return 'A Secret’s values cannot be queried.';
  if (depth === 0 && (step === 'kind' || step === 'apiVersion'))
    return 'This is the same for the whole table.';
  return /^\*?$|\\/.test(step) ? 'A field path cannot name this key.' : '';
}

function describe(steps: Step[], value: unknown): Pick<YamlField, 'path' | 'term' | 'isPlain'> {
  const written = steps.map((step): string | ['*'] => (typeof step === 'number' ? ['*'] : step));
  const isLabel = steps.length === 3 && steps[0] === 'metadata' && steps[1] === 'labels';
  const path = isLabel
    ? LABEL_COLUMN_PREFIX + steps[2]
    : writePath(Array.isArray(value) ? [...written, ['*']] : written);
  const isEmpty = value === null || (Array.isArray(value) && value.length === 0);
  const text = String(isPlain(value) ? value : '');
  const isShort = text !== '' && text.length <= LONGEST_VALUE && !/\p{Cc}/u.test(text);
  return {
    path,
    term: isEmpty ? termFor(path, null) : isShort ? termFor(path, text) : `has:${path}`,
    isPlain: Array.isArray(value) ? value.every(isPlain) : isPlain(value),
  };
}

/** The fields of an object in the order of its YAML. The text gives their lines, and the object their values. */
export function yamlFields(text: string, object: unknown): YamlField[] {
  const lineCounter = new LineCounter();
  const { contents } = parseDocument(text, { schema: 'failsafe', lineCounter, uniqueKeys: false });
  const fields: YamlField[] = [];

  function visit(node: unknown, holder: unknown, steps: Step[], inherited: string): void {
    const children: [Step, Node, unknown][] = isMap(node)
      ? node.items.flatMap(({ key, value }) =>
          isScalar(key) ? [[String(key.value), key, value]] : [],
        )
      : isSeq<Node>(node)
        ? node.items.map((item, index) => [index, item, item])
        : [];
    for (const [step, start, child] of children) {
      const value =
        isRecord(holder) || Array.isArray(holder) ? Reflect.get(holder, step) : undefined;
      const own = [...steps, step];
      const refusal = inherited || refusalOf(holder, step, steps.length);
      // An item that is an object shares its line with its first field.
      if (typeof step === 'string' || isPlain(value)) {
        fields.push({
          id: JSON.stringify(own),
          line: lineCounter.linePos(start.range?.[0] ?? 0).line,
          refusal,
          ...(refusal ? { path: undefined, term: '', isPlain: false } : describe(own, value)),
        });
      }
      visit(child, value, own, refusal);
    }
  }
  visit(contents, object, [], '');
  return fields;
}
