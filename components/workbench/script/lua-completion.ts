import type { Completion, CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import { syntaxTree } from '@codemirror/language';
import { countOf } from '@/components/ui/format';
import { type Call, fieldsAt, isKube, PATH } from './lua-fields';

const KUBE: Completion[] = Object.entries({
  accuratePodRequirements: '(podTemplate)',
  getPodDependencies: '(podTemplate, namespace)',
  getResourceQuantity: '(quantity)',
  resourceAdd: '(quantity, …)',
}).map(([label, detail]) => ({ label, detail }));

const KEYWORD =
  /^(and|break|do|else|elseif|end|false|for|function|goto|if|in|local|nil|not|or|repeat|return|then|true|until|while)$/;
const MEMBER = new RegExp(String.raw`${PATH}\.\w*$`);
const EXAMPLE_LENGTH = 32;

function exampleOf(value: unknown): string {
  if (Array.isArray(value)) return countOf(value.length, 'item');
  if (typeof value === 'object') return '{…}';
  const text = typeof value === 'string' ? JSON.stringify(value) : String(value);
  return text.length > EXAMPLE_LENGTH ? `${text.slice(0, EXAMPLE_LENGTH)}…` : text;
}

function fieldCompletion([label, value]: [string, unknown]): Completion {
  const completion = { label, detail: exampleOf(value) };
  if (/^[A-Za-z_]\w*$/.test(label) && !KEYWORD.test(label)) return completion;
  // Such a key cannot follow a dot, so the dot is replaced with brackets.
  const insert = `[${JSON.stringify(label)}]`;
  return {
    ...completion,
    apply: (view, _, from, to) =>
      view.dispatch({
        changes: { from: from - 1, to, insert },
        selection: { anchor: from - 1 + insert.length },
      }),
  };
}

/** Completes after a dot, with the fields of the script's arguments or the functions of `kube`. */
export function completeLua(context: CompletionContext, call: Call): CompletionResult | null {
  const { state, pos } = context;
  const member = context.matchBefore(MEMBER);
  if (!member || /comment|string/i.test(syntaxTree(state).resolveInner(pos, -1).name)) return null;
  const dot = member.text.lastIndexOf('.');
  const path = member.text.slice(0, dot);
  const before = state.sliceDoc(0, member.from);
  const options =
    call.purpose !== 'ArgoHealth' && isKube(path, before)
      ? KUBE
      : [...fieldsAt(path, before, call)].map(fieldCompletion);
  return { from: member.from + dot + 1, options, validFor: /^\w*$/ };
}
