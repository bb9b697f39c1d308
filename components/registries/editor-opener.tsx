import { type ReactNode, useState } from 'react';
import { findKind, useKinds } from '@/components/fleet/kinds';
import type { KindInfo } from '@/lib/api/features/fleet';
import type { RegistryList } from '@/lib/api/features/registries';
import { type Form, inMode, newForm, NO_SELECTOR } from './draft';
import { RegistryEditor } from './registry-editor';
import { selectorOf } from './selector-fields';
import { BLANK, type EditorLocation } from './use-registry-url';

interface Props {
  list: RegistryList;
  place: EditorLocation;
  onClose: () => void;
}

/** Opens the editor on the registry that the URL names, or on a new one if none has that name. */
export default function EditorOpener({ list, place, onClose }: Props): ReactNode {
  const kinds = useKinds();
  const [opened] = useState(() => list.items.find(({ name }) => name === place.registry));
  if (place.add && place.add !== BLANK && kinds.length === 0) return null;
  // An invalid registry opens as YAML, since the form might not show the invalid field.
  const start = opened
    ? inMode(opened.problem ? 'yaml' : 'form', opened.object)
    : prefilled(
        (place.add ?? '').split(',').flatMap((id) => findKind(kinds, id) ?? []),
        place,
        list,
      );
  const draftKey = `registry-draft:${JSON.stringify(place)}`;
  return (
    <RegistryEditor
      list={list}
      opened={opened}
      start={start}
      draftKey={draftKey}
      onClose={onClose}
    />
  );
}

function prefilled(added: KindInfo[], place: EditorLocation, { items }: RegistryList): Form {
  const stem = place.registry ?? (added.length === 1 ? added[0]!.resource : 'registry');
  let name = stem;
  for (let count = 2; items.some((item) => item.name === name); count++) name = `${stem}-${count}`;
  if (added.length === 0) return newForm(name, [NO_SELECTOR], place.clusters);
  const selectors = added.flatMap((info) => {
    const namespaces = info.namespaced && place.namespaces.length > 0 ? place.namespaces : [''];
    return namespaces.map((namespace) => ({ ...selectorOf(info), namespace }));
  });
  return newForm(name, selectors, place.clusters);
}
