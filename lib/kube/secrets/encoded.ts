const BASE64_RUN = /[\w+/-]{16,}={0,2}/g;
const HEX = /^(?:[\da-f]{2})+$/i;
const PRINTABLE = /^[\t\n\r -~]+$/;

/** The start of gzip data in base64, the form in which Rancher keeps manifests. */
export const GZIP_IN_BASE64 = 'H4sI';

/** The length of a SHA-512 checksum. No name or checksum is a longer unbroken word. */
const LONGEST_WORD = 128;

/**
 * The share of adjacent characters that switch from lower to upper case, or to or from a digit. It
 * is about 0.48 in random base64, and under 0.25 in names such as
 * `AmazonEKSClusterAutoscalerRole2`.
 */
const RANDOM_SHARE = 0.3;

/** Whether a word looks generated: letters of both cases and digits, in no order. */
export function looksRandom(word: string): boolean {
  if (word.length < 20 || !/[a-z]/.test(word) || !/[A-Z]/.test(word)) return false;
  const changes = word.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0;
  return changes / word.length >= RANDOM_SHARE;
}

/** Decodes a word that is the base64 of ASCII text. Undefined for any other word. */
export function textInBase64(word: string): string | undefined {
  const standard = word.replaceAll('-', '+').replaceAll('_', '/').replace(/=+$/, '');
  if (!/^[A-Za-z\d+/]+$/.test(standard) || standard.length % 4 === 1) return undefined;
  const text = atob(standard);
  return PRINTABLE.test(text) ? text : undefined;
}

/** Whether some part of a text is encoded or compressed data. Names, ids and hex checksums are not. */
export function isEncoded(text: string): boolean {
  return (text.match(BASE64_RUN) ?? []).some(
    (run) =>
      run.split(/[/_-]/).some((word) => word.length > LONGEST_WORD) ||
      run.startsWith(GZIP_IN_BASE64) ||
      looksRandom(run) ||
      textInBase64(run) !== undefined ||
      (HEX.test(run) && /^(?:1f8b08|(?:[2-7][\da-f]|0a)+$)/i.test(run)),
  );
}
