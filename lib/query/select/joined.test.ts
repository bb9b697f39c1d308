import { expect, test } from 'vitest';
import { pack } from '@/lib/storage/columns/packer';
import { Table } from '@/lib/storage/table';
import { codedField } from './coded';

test.each([3, 1000])(
  'among %d clusters, one name is looked up in each, also after its code is reused',
  (clusters) => {
    const table = new Table();
    const write = (slot, cluster, node) =>
      table.writer({ cluster: pack('shared', [cluster]), node: pack('shared', [node]) })(slot, 0);
    const rows = Array.from({ length: 3000 }, (_, at) => [`c${at % clusters}`, `n${at % 997}`]);
    rows.push(['c0', 'leaving']);
    rows.forEach(([cluster, node], at) =>
      write(table.add({ cluster, namespace: '', name: `${at}` }), cluster, node),
    );
    const field = { id: 'node', lookUp: (cluster, name) => `${cluster}/${name}` };
    function read() {
      const { codes, valueOf } = codedField(table, field, table.slots());
      return Array.from(codes, (code) => valueOf(code).split('/'));
    }
    expect(read()).toEqual(rows);
    write(3000, 'c0', null);
    write(3000, ...(rows[3000] = ['c0', 'new']));
    expect(read()).toEqual(rows);
  },
);
