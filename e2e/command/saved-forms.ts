import { stringify } from 'yaml';

const utf16 = (text: string): Buffer => Buffer.from(`\ufeff${text}`, 'utf16le');
const crlf = (text: string): string => text.replaceAll('\n', '\r\n');

/** One object as users and their tools save it. */
export const SAVED_FORMS: Record<string, (object: object) => string | Buffer> = {
  'a byte order mark': (object) => `\ufeff${stringify(object)}`,
  CRLF: (object) => crlf(stringify(object)),
  "PowerShell's UTF-16": (object) => utf16(crlf(stringify(object))),
  'big-endian UTF-16': (object) => utf16(stringify(object)).swap16(),
  comments: (object) =>
    `# Mine\n${stringify(object).replace(/^(\w+:)$/gm, '\n# Next\n$1 # here')}# End`,
  'anchors and a merge': (object) => `<<: &all\n${stringify(object).replace(/^(?=.)/gm, '  ')}`,
  'empty documents': (object) => `---\n# Source: empty.yaml\n---\n${stringify(object)}---\n\n---\n`,
  JSON: (object) => JSON.stringify(object),
  'JSON with tabs': (object) => crlf(JSON.stringify(object, null, '\t')),
  'a List': (object) =>
    stringify({ apiVersion: 'v1', kind: 'List', items: [object], metadata: {} }),
};

/** The object's YAML with one mistake at this key, and the number of the line that is at fault. */
export function mistakesAt(
  key: string,
  object: object,
): Record<string, [text: string, line: number]> {
  const lines = stringify(object).split('\n');
  const at = lines.findIndex((line) => line.trimStart().startsWith(`${key}:`));
  const line = lines[at]!;
  const withLines = (...replaced: string[]): string =>
    lines.toSpliced(at, 1, ...replaced).join('\n');
  return {
    tab: [withLines(`\t${line.trimStart()}`), at + 1],
    duplicate: [withLines(line, line), at + 2],
    misspelling: [withLines(line.replace(key, key.slice(0, 2) + key.slice(3))), at + 1],
  };
}
