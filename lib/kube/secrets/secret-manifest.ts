import { Gunzip } from 'fflate';
import { parseAllDocuments } from 'yaml';
import { isRecord, textAt } from '@/lib/kube/object';
import { GZIP_IN_BASE64 } from './encoded';

/** The placeholder for a text that holds the manifest of a Secret. */
export const HIDDEN_MANIFEST = '(hidden: it holds a Secret)';

/**
 * The base64 of a text that contains "Secret" has one of these at any alignment, even with line
 * breaks.
 */
const SECRET_IN_BASE64 = ['U2Vj', 'Y3Jl', 'ZWNy'];
const BASE64_MARKS = [...SECRET_IN_BASE64, GZIP_IN_BASE64];
const BASE64_LINES = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{40}[A-Za-z\d+/\s]*/g;

const SECRET_KIND = /(?:\b|\\n)kind\b(?:\W{1,32}|:[^\n]{0,64}\s)Secret(?![\w-])/;
const VALUES_FIELD = /(?:\b|\\n)(?:data|stringData)\\*["']?\s*:|\/(?:data|stringData)\b/;

/** YAML is slow to parse, so a longer text is checked only for keywords. */
const LONGEST_PARSED = 128 * 1024;

/** Manifests compress to about a tenth. Data that expands far more is hidden without being read. */
const MOST_EXPANSION = 100;
const GZIP_STEP = 4096;

/** Texts that were recently parsed and held no Secret. Every update of an object repeats them. */
const cleared = new Set<string>();
const MOST_CLEARED = 64;

/** A quick check of text or bytes. If it is false, they hold no Secret. */
export function mentionsSecret(text: { includes(part: string): boolean }): boolean {
  return text.includes('Secret') || BASE64_MARKS.some((mark) => text.includes(mark));
}

/**
 * Whether a text in YAML, JSON, base64 or gzip holds a Secret with values, or a patch of them. A
 * text that has the keywords and does not parse, such as a template, is assumed to hold one.
 */
export function isSecretManifest(text: string): boolean {
  if (text === HIDDEN_MANIFEST) return true;
  if (!mentionsSecret(text)) return false;
  const json = /^\s*[{[]/.test(text) ? parsedJson(text) : undefined;
  if (json !== undefined) return hasSecret(json);
  return isSecretYaml(text) || decodedParts(text).some(isSecretManifest);
}

/** A patch of kustomize that names a Secret as its target and touches its values. */
export function isSecretPatch(value: unknown): value is Record<string, unknown> {
  if (!isRecord(value) || textAt(value, 'target', 'kind') !== 'Secret') return false;
  const { patch = '' } = value;
  return VALUES_FIELD.test(typeof patch === 'string' ? patch : JSON.stringify(patch));
}

function hasSecret(value: unknown): boolean {
  if (typeof value === 'string') return isSecretManifest(value);
  if (typeof value !== 'object' || value === null) return false;
  // In a draft, the field may have slipped under `metadata`, or its values out of it.
  if (isRecord(value) && value.kind === 'Secret' && [value, value.metadata].some(hasValuesField))
    return true;
  return isSecretPatch(value) || Object.values(value).some(hasSecret);
}

function hasValuesField(map: unknown): boolean {
  return isRecord(map) && ('data' in map || 'stringData' in map);
}

function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isSecretYaml(text: string): boolean {
  if (!SECRET_KIND.test(text) || !VALUES_FIELD.test(text) || cleared.has(text)) return false;
  if (text.length > LONGEST_PARSED || documentsMayHoldSecret(text)) return true;
  cleared.add(text);
  if (cleared.size > MOST_CLEARED) cleared.delete(cleared.values().next().value!);
  return false;
}

function documentsMayHoldSecret(text: string): boolean {
  const options = { merge: true, prettyErrors: false, logLevel: 'error' } as const;
  try {
    return parseAllDocuments(text, options).some((document) => {
      if (document.errors.length > 0) return true;
      const value: unknown = document.toJS();
      // A script or a sentence parses as one string.
      return typeof value === 'string' || hasSecret(value);
    });
  } catch {
    // An alias is unknown, circular, or used too often.
    return true;
  }
}

function decodedParts(text: string): string[] {
  if (!BASE64_MARKS.some((mark) => text.includes(mark))) return [];
  return (text.match(BASE64_LINES) ?? []).map((lines) => {
    const run = lines.replace(/\s+/g, '');
    const bytes = atob(run.length % 4 === 1 ? run.slice(0, -1) : run);
    return run.startsWith(GZIP_IN_BASE64) ? unzipped(bytes) : bytes;
  });
}

function unzipped(binary: string): string {
  const bytes = Uint8Array.from(binary, (byte) => byte.charCodeAt(0));
  const decoder = new TextDecoder();
  let text = '';
  const stream = new Gunzip((part) => (text += decoder.decode(part, { stream: true })));
  const isTooLong = (): boolean => text.length > bytes.length * MOST_EXPANSION;
  try {
    for (let at = 0; at < bytes.length && !isTooLong(); at += GZIP_STEP)
      stream.push(bytes.subarray(at, at + GZIP_STEP));
  } catch {
    // The text after the data may have been read as part of it.
  }
  // Gzip within gzip could multiply the limit.
  return isTooLong() || text.includes(GZIP_IN_BASE64) ? HIDDEN_MANIFEST : text;
}
