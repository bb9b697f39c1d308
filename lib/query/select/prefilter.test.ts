import fc from 'fast-check';
import { expect, test } from 'vitest';
import { globTest } from '@/lib/query/filter';
import { pack } from '@/lib/storage/columns/packer';
import { Table } from '@/lib/storage/table';
import { matchingSlots } from './scan';

test.each(['text', 'shared'])('no shortcut loses a value of a %s column', (storage) => {
  const texts = (letters) =>
    fc.string({ unit: fc.constantFrom(...letters), maxLength: 90, size: 'max' });
  const values = fc
    .constantFrom('ab-', 'abB-é')
    .chain((letters) => fc.array(texts(letters), { minLength: 30, maxLength: 60 }));
  const piece = fc.string({ unit: fc.constantFrom(...'ab-'), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(values, fc.array(piece, { minLength: 1, maxLength: 2 }), (all, pieces) => {
      const table = new Table();
      const write = table.writer({
        cluster: pack(
          'shared',
          all.map(() => 'a'),
        ),
        cell: pack(storage, all),
      });
      all.forEach((_, at) => write(table.add({ cluster: 'a', namespace: '', name: `${at}` }), at));
      const filter = globTest(
        'cell',
        pieces.map((one) => ['', one, '']),
      );
      expect([...matchingSlots(table, filter)]).toEqual(
        [...all.keys()].filter((at) => filter.test(all[at])),
      );
    }),
  );
});
