import { basename, dirname, join } from 'node:path';
import { messageOf } from '@/lib/api/errors';
import type { RunScript } from '@/lib/interpreter/script';
import { argoCases } from './argo-suite';
import { filesUnder, isFolder } from './files';
import { karmadaCases, RULES_FILE } from './karmada-suite';
import type { TestCase } from './test-case';

const DIFFERENCES_SHOWN = 20;

/** Every case under a folder, in either project's layout. */
export function findCases(folder: string): TestCase[] {
  const paths = filesUnder(folder);
  const suites = paths.flatMap((path) => {
    if (basename(path) === RULES_FILE) return [join(dirname(path), 'testdata')].filter(isFolder);
    // Cases are found by their own names too, so that a misnamed rules file is a failure.
    const isCaseFile = basename(dirname(path)) === 'testdata' && /-test\.ya?ml$/.test(path);
    return isCaseFile ? dirname(path) : [];
  });
  return [
    ...[...new Set(suites)].flatMap(karmadaCases),
    ...argoCases(paths.filter((path) => /^health_test\.ya?ml$/.test(basename(path)))),
  ];
}

/** Prints each failure, and last the counts. True if there were cases, and all of them passed. */
export async function runCases(
  cases: TestCase[],
  run: RunScript,
  print: (line: string) => void,
): Promise<boolean> {
  let failed = 0;
  for (const testCase of cases) {
    const problems = await testCase.run(run).catch((error: unknown) => [messageOf(error)]);
    if (problems.length === 0) continue;
    failed++;
    print(`FAIL ${testCase.place} ${testCase.name}`.trimEnd());
    for (const problem of problems.slice(0, DIFFERENCES_SHOWN)) print(`  ${problem}`);
    const more = problems.length - DIFFERENCES_SHOWN;
    if (more > 0) print(`  and ${more} more`);
  }
  print(`${cases.length - failed} passed, ${failed} failed`);
  return cases.length > 0 && failed === 0;
}
