import { pathOf, stepsOf } from '@/lib/kube/diff/leaf-changes';

/** The end of a field's path, with the name of the variable, volume or port that it belongs to. */
export function fieldLabel(path: string): string {
  const steps = stepsOf(path);
  const named = steps.findLastIndex((step) => typeof step === 'object');
  const item = steps[named];
  if (typeof item === 'object' && !/containers$/i.test(String(steps[named - 1]))) {
    const field = pathOf(steps.slice(named + 1));
    return field === 'value' ? item.name : `${item.name} ${field}`.trim();
  }
  const last = steps.findLastIndex((step) => typeof step === 'string');
  const [key, ...indexes] = steps.slice(last);
  return typeof key === 'string' ? key + pathOf(indexes) : path;
}
