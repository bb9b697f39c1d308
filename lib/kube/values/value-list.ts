/*
 * Several values as one text, so that a row holds one dictionary code for them all. Each value
 * follows a NUL, which sorts before all else, so the texts order as the lists do.
 */

export const NO_VALUES = '';

export function joinValues(values: readonly string[]): string {
  let text = NO_VALUES;
  for (const value of values) text += `\0${value.replaceAll('\0', '\ufffd')}`;
  return text;
}

export function splitValues(text: string | number | null): string[] {
  return text ? `${text}`.slice(1).split('\0') : [];
}
