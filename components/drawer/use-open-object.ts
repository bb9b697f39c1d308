import { parseAsString, parseAsStringLiteral, useQueryState, useQueryStates } from 'nuqs';
import { OBJECT_URL_KEYS } from '@/components/fleet/links';
import { useLogView } from '@/components/logs/use-log-view';
import type { ObjectIdentity } from '@/lib/kube/reference';

export const TABS = [
  'summary',
  'conditions',
  'yaml',
  'events',
  'history',
  'graph',
  'logs',
  'usage',
] as const;

export type Tab = (typeof TABS)[number];

const TAB = parseAsStringLiteral(TABS).withDefault('summary');
const TEXT = parseAsString.withDefault('');
const PARSERS = { cluster: TEXT, namespace: TEXT, name: TEXT };

interface OpenObject {
  object: ObjectIdentity | null;
  open: (object: ObjectIdentity, history: 'push' | 'replace') => void;
  close: () => void;
}

export function useDrawerTab(): [Tab, (tab: Tab) => void] {
  const [tab, setTab] = useQueryState('tab', TAB);
  return [tab, (next) => void setTab(next)];
}

/** The object that is open in the drawer, kept in the URL. */
export function useOpenObject(): OpenObject {
  const [object, setObject] = useQueryStates(PARSERS, { urlKeys: OBJECT_URL_KEYS });
  const [, setTab] = useDrawerTab();
  const [, changeLogView] = useLogView();
  return {
    object: object.cluster && object.name ? object : null,
    open({ cluster, namespace, name }, history) {
      const isOpen =
        cluster === object.cluster && namespace === object.namespace && name === object.name;
      if (isOpen) return;
      void setObject({ cluster, namespace, name }, { history });
      changeLogView({ container: '' });
    },
    close() {
      void setObject(null, { history: 'push' });
      setTab('summary');
      changeLogView(null);
    },
  };
}
