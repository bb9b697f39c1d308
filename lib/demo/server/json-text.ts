/** Edits of valid JSON text that keep every other byte, so no number passes through a double. */

interface Member {
  key: string;
  start: number;
  valueStart: number;
  end: number;
}

function endOfString(text: string, opening: number): number {
  let index = opening + 1;
  while (text[index] !== '"') index += text[index] === '\\' ? 2 : 1;
  return index;
}

/** The direct members of an object's text, found lazily. */
function* membersOf(text: string): Generator<Member> {
  let depth = 0;
  let member: Member | undefined;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') {
      const start = index;
      index = endOfString(text, start);
      member ??= { key: JSON.parse(text.slice(start, index + 1)), start, valueStart: 0, end: 0 };
    } else if (member && depth === 1 && character === ':') {
      member.valueStart = index + 1;
    } else if (member && depth === 1 && (character === ',' || character === '}')) {
      yield { ...member, end: index };
      member = undefined;
    } else if (character === '{' || character === '[') {
      depth++;
    } else if (character === '}' || character === ']') {
      depth--;
    }
  }
}

function findMember(text: string, key: string): Member | undefined {
  for (const member of membersOf(text)) if (member.key === key) return member;
  return undefined;
}

export function metadataText(text: string): string {
  const member = findMember(text, 'metadata');
  return member ? text.slice(member.valueStart, member.end) : '{}';
}

/** The object must have at least one member already. */
function withMember(text: string, key: string, value: string): string {
  const member = findMember(text, key);
  if (member) return text.slice(0, member.valueStart) + value + text.slice(member.end);
  const inside = text.indexOf('{') + 1;
  return `${text.slice(0, inside)}"${key}":${value},${text.slice(inside)}`;
}

export function withResourceVersion(text: string, version: number): string {
  const metadata = withMember(metadataText(text), 'resourceVersion', `"${version}"`);
  return withMember(text, 'metadata', metadata);
}

export function withoutType(text: string): string {
  const kept = [...membersOf(text)].filter(({ key }) => key !== 'apiVersion' && key !== 'kind');
  return `{${kept.map(({ start, end }) => text.slice(start, end)).join(',')}}`;
}

export function withType(text: string, apiVersion: string, kind: string): string {
  return `${JSON.stringify({ kind, apiVersion }).slice(0, -1)},${text.slice(1)}`;
}
