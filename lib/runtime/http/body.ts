import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';

export function bodyTooLarge(): ApiError {
  return new ApiError('too-large', 'The request body is over the limit of 8 MiB.');
}

export async function readBodyText(body: AsyncIterable<Uint8Array> | null): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > LIMITS.requestBodyBytes) throw bodyTooLarge();
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export function parseBodyJson(text: string): unknown {
  let [depth, inString] = [0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === '\\' ? 1 : 0;
    else if (character === '}' || character === ']') depth--;
    else if ((character === '{' || character === '[') && ++depth > LIMITS.nestingLevels) {
      throw new ApiError('limit-exceeded', 'The body is over the limit of 200 levels of nesting.');
    }
  }
  try {
    return JSON.parse(text);
  } catch {
    throw new ApiError('bad-request', 'The request body is not JSON.');
  }
}
