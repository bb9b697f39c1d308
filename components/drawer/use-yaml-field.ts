import { useMemo, useState } from 'react';
import type { LineChoice } from '@/components/editor/line-choice';
import { type YamlField, yamlFields } from './yaml-fields';

/** The field that the user has chosen in an object's YAML. The text is parsed only once it has had the focus. */
export function useYamlField(text: string, object: unknown): [YamlField | undefined, LineChoice] {
  const [hasHadFocus, setHasHadFocus] = useState(false);
  const [id, setId] = useState<string>();
  const fields = useMemo(
    () => (hasHadFocus ? yamlFields(text, object) : []),
    [hasHadFocus, text, object],
  );
  const index = fields.findIndex((field) => field.id === id);
  const choice: LineChoice = {
    line: fields[index]?.line,
    onFocus: () => setHasHadFocus(true),
    onClick: (line) => setId(fields.findLast((field) => field.line <= line)?.id),
    onStep(step, top) {
      const next = index < 0 ? fields.find(({ line }) => line >= top) : fields[index + step];
      if (next) setId(next.id);
    },
  };
  return [fields[index], choice];
}
