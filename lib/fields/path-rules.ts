import { LIMITS } from '@/lib/api/limits';
import { pathAt } from '@/lib/formats/keys';
import { ParseError } from '@/lib/kube/parse-error';
import { parseSteps, type Step } from '@/lib/kube/selectors/jsonpath-syntax';

const MOST_SUBSCRIPTS = 16;

function allSteps(steps: Step[]): Step[] {
  return steps.flatMap((step) => {
    if (step.type === 'union') return [step, ...step.paths.flatMap(allSteps)];
    if (step.type === 'exists') return [step, ...allSteps(step.path)];
    return step.type === 'compare' ? [step, ...allSteps([...step.left, ...step.right])] : [step];
  });
}

/** Throws a ParseError unless a query of this kind may use the path. */
export function checkPath(path: string, kind: string): void {
  if (path.length > LIMITS.pathCharacters) {
    throw new ParseError(
      `The field path is over the limit of ${LIMITS.pathCharacters} characters.`,
      0,
    );
  }
  const steps = stepsOf(path);
  const end = pathAt(path, 0)!.length;
  if (end < path.length) {
    throw new ParseError(
      `In the field path ${path}, "${path[end]}" needs a backslash before it.`,
      end,
    );
  }
  if (steps.some((step) => step.type === 'field' && step.name === '')) {
    throw new ParseError(`In the field path ${path}, a dot lacks its field's name.`, path.length);
  }
  // Each of these multiplies the values of the steps before it.
  for (const [type, name] of [
    ['descend', '".."'],
    ['union', 'list of subscripts'],
  ]) {
    if (allSteps(steps).filter((step) => step.type === type).length > 1)
      throw new ParseError(`A field path may have only one ${name}.`, 0);
  }
  if (allSteps(steps).some((step) => step.type === 'union' && step.paths.length > MOST_SUBSCRIPTS))
    throw new ParseError(`A list of subscripts is over the limit of ${MOST_SUBSCRIPTS}.`, 0);
  const [first] = steps;
  if (
    kind === 'secrets' &&
    first?.type === 'field' &&
    ['data', 'stringData'].includes(first.name)
  ) {
    throw new ParseError(
      "A Secret's values and their keys are never cached, so no query can reach them.",
      0,
    );
  }
}

function stepsOf(path: string): Step[] {
  try {
    return parseSteps(path);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new ParseError(
      `In the field path ${path}, ${error.message.replace(/^A /, 'a ')}.`,
      error.position,
    );
  }
}
