/** Streams of sorted chunks as one. No stream is read further than one chunk ahead. */
export async function* interleave<Item>(
  streams: AsyncIterable<Item[]>[],
  compare: (left: Item, right: Item) => number,
): AsyncGenerator<Item[]> {
  let open = streams.map((one) => ({ chunks: one[Symbol.asyncIterator](), held: [] as Item[] }));
  try {
    for (;;) {
      const refills = open.map(async (one) => {
        while (one.held.length === 0) {
          const next = await one.chunks.next();
          if (next.done) return;
          one.held = next.value;
        }
      });
      await Promise.all(refills);
      open = open.filter(({ held }) => held.length > 0);
      if (open.length === 0) return;
      // No later item can sort before the earliest of the chunks' last items.
      const end = open.map(({ held }) => held.at(-1)!).sort(compare)[0]!;
      const due = open.flatMap(({ held }) =>
        held.splice(0, held.findLastIndex((item) => compare(item, end) <= 0) + 1),
      );
      yield open.length === 1 ? due : due.sort(compare);
    }
  } finally {
    for (const { chunks } of open) chunks.return?.().catch(() => undefined);
  }
}
