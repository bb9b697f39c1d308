import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';

export function bodyTooLarge(): ApiError {
  return new ApiError('too-large', 'The request body is over the limit of 8 MiB.');
}

export async function readBodyText(body: AsyncIterable<Uint8Array> | null): Promise<string> {
  return legacyHookDecode(await readBodyBytes(body));
}

/** The rest of a body over the limit is read and dropped, so that its sender can see the refusal. */
export function readBodyBytes(body: AsyncIterable<Uint8Array> | null): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  return new Promise((resolve, reject) => {
    const read = async (): Promise<void> => {
      for await (const chunk of body ?? []) {
        size += chunk.length;
        if (size > LIMITS.requestBodyBytes) reject(bodyTooLarge());
        else chunks.push(chunk);
      }
      resolve(Buffer.concat(chunks));
    };
    read().catch(() => reject(new ApiError('bad-request', 'The request body was cut short.')));
  });
}

export function parseBodyJson(text: string): unknown {
  let depth = 0;
  let commas = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === '\\' ? 1 : 0;
    else if (character === ',' && ++commas > LIMITS.jsonValues)
      throw new ApiError('limit-exceeded', 'The body is over the limit of 250,000 values.');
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

/** A query string as an operation's input. A repeated parameter is a list, and an empty one is left out. */
export function parametersOf(search: URLSearchParams): object {
  return Object.fromEntries(
    [...new Set(search.keys())].flatMap((key) => {
      const values = search.getAll(key).filter((value) => value !== '');
      return values.length === 0 ? [] : [[key, values.length === 1 ? values[0] : values]];
    }),
  );
}
