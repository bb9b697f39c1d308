/** A slow and plain implementation of a text's shard, to check the product's hashing against. */
export function referenceShard(text: string, total: number): number {
  let key = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text))
    key = BigInt.asUintN(64, (key ^ BigInt(byte)) * 0x100000001b3n);
  let shard = 0;
  for (let next = 0; next < total;) {
    shard = next;
    key = BigInt.asUintN(64, key * 2862933555777941757n + 1n);
    next = Math.trunc((shard + 1) * (2 ** 31 / (Number(key >> 33n) + 1)));
  }
  return shard;
}
