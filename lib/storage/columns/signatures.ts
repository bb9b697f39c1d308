/** 128 bits, of which a pod's name sets about a fifth. */
export const SIGNATURE_WORDS = 4;

/**
 * Sets one bit for each pair of neighbouring bytes, whatever their letter case. A text can contain
 * another only if it has all of the other's bits. Testing that rules out nearly every value in a few
 * instructions, where reading its text would take twenty times as long.
 */
export function sign(
  bytes: Uint8Array,
  from: number,
  to: number,
  signatures: Int32Array,
  at: number,
): void {
  for (let word = 0; word < SIGNATURE_WORDS; word++) signatures[at + word] = 0;
  for (let index = from + 1; index < to; index++)
    signPair(bytes[index - 1]!, bytes[index]!, signatures, at);
}

/** The same for a string. Its ASCII characters set the same bits as their bytes do. */
export function signText(text: string, signatures: Int32Array, at: number): void {
  for (let word = 0; word < SIGNATURE_WORDS; word++) signatures[at + word] = 0;
  for (let index = 1; index < text.length; index++) {
    signPair(text.charCodeAt(index - 1), text.charCodeAt(index), signatures, at);
  }
}

function signPair(first: number, second: number, signatures: Int32Array, at: number): void {
  const bit = Math.imul(((first | 0x20) << 8) | second | 0x20, 0x9e3779b1) >>> 25;
  signatures[at + (bit >> 5)]! |= 1 << bit;
}
