'use client';

import { type ReactNode, useRef } from 'react';
import { Drawer } from '@/components/drawer/drawer';
import { useOpenObject } from '@/components/drawer/use-open-object';
import { findKind, kindTitle, useKinds } from '@/components/fleet/kinds';
import { rowKey } from '@/components/table/rows';
import { ResourceList } from './resource-list';

/** `kindName` is any name that kubectl takes. */
export function ResourcesScreen({ kindName }: { kindName: string }): ReactNode {
  const info = findKind(useKinds(), kindName);
  const kind = info?.id ?? kindName;
  const grid = useRef<HTMLDivElement>(null);
  const { object, open, close } = useOpenObject();

  return (
    <div className="relative flex min-h-0 flex-1">
      <ResourceList
        kind={kind}
        title={info ? kindTitle(info) : kindName}
        namespaced={info?.namespaced ?? true}
        grid={grid}
        openKey={object && rowKey(object)}
        onOpen={open}
      />
      {object && (
        <Drawer
          key={rowKey(object)}
          target={{ kind, ...object }}
          kindName={info?.kind ?? kindName}
          onClose={() => {
            close();
            grid.current?.focus();
          }}
        />
      )}
    </div>
  );
}
