import { labelKeyProblem, labelValueProblem } from '@/lib/kube/selectors/label-selector';

/** Parses labels as `kubectl label` does: `tier=gold` sets one and `tier-` removes it. */
export function parseLabelWords(text: string): Record<string, string | null> {
  const words = text.split(/[\s,]+/).filter(Boolean);
  if (words.length === 0) throw new Error('Name a label, as in tier=gold.');
  return Object.fromEntries(
    words.map((word) => {
      const [, key, value] = /^([^=]*)(?:=(.*)|-)$/.exec(word) ?? [];
      if (key === undefined)
        throw new Error(`Write ${word}=VALUE to set it, or ${word}- to remove it.`);
      const problem = labelKeyProblem(key) ?? labelValueProblem(value ?? '');
      if (problem) throw new Error(`${problem}.`);
      return [key, value ?? null];
    }),
  );
}
