import { messageOf } from '@/lib/api/errors';
import type { RunScript } from '@/lib/interpreter/script';
import { valueAt } from '@/lib/kube/object';

export interface TestCase {
  /** Its file, with the line where there is one. */
  place: string;
  name: string;
  /** Its differences from what it expects. It has also failed if this rejects. */
  run(run: RunScript): Promise<string[]>;
}

/** A file that gives no cases counts as one that failed, so a broken suite never passes. */
export function casesOfFile(path: string, read: () => TestCase[]): TestCase[] {
  try {
    const cases = read();
    return cases.length > 0 ? cases : [failedFile(path, 'it holds no cases')];
  } catch (error) {
    return [failedFile(path, messageOf(error))];
  }
}

export function failedFile(place: string, cause: string): TestCase {
  return { place, name: '', run: async () => [cause] };
}

/** A field of a case. Go matches its name in any letter case, and takes null for absent. */
export function fieldOf(value: unknown, name: string): unknown {
  const key = Object.keys(value ?? {}).find((one) => one.toLowerCase() === name.toLowerCase());
  return valueAt(value, key ?? name) ?? undefined;
}
