/** Control characters other than tab and line feed, and characters that break or reverse a line. */
export const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

const CONTROL_PICTURES = 0x2400;

export function hasControls(text: string): boolean {
  return text.search(CONTROLS) >= 0;
}

/**
 * Replaces each control character with its symbol, such as `␇`, or with an escape, such as
 * `\u202e`.
 */
export function showControls(text: string): string {
  return text.replace(CONTROLS, (character) => {
    const code = character.charCodeAt(0);
    if (code < 0x20) return String.fromCharCode(CONTROL_PICTURES + code);
    return `\\u${code.toString(16).padStart(4, '0')}`;
  });
}
