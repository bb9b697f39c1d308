/** Asks each question once, and gives later askers the same answer. */
export function once<Answer>(
  known: Map<string, Answer>,
  question: unknown,
  ask: () => Answer,
): Answer {
  const key = JSON.stringify(question);
  if (!known.has(key)) known.set(key, ask());
  return known.get(key)!;
}
