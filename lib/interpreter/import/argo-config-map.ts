import { messageOf } from '@/lib/api/errors';
import { didYouMean } from '@/lib/api/suggest';
import { isRecord } from '@/lib/kube/object';
import { readDocuments } from '@/lib/yaml/manifests';
import { argoNameOf, argoObjectOf } from './argo-rule';
import type { Found, Refusal } from './found';

const MAP_KEY = 'resource.customizations';
const SPLIT_KEY = /^resource\.customizations\.([^.]*)\.(.*)$/s;

const OTHER_TYPES = ['actions', 'ignoreDifferences', 'ignoreResourceUpdates', 'knownTypeFields'];

/** What Go's `strconv.ParseBool` takes. */
const TRUE = /^(1|t|T|true|True|TRUE)$/;
const FALSE = /^(0|f|F|false|False|FALSE)$/;

/** One value that the ConfigMap gives for a `group/Kind`. */
interface Setting {
  key: string;
  type: 'health' | 'useOpenLibs';
  value: unknown;
  from: string;
}

/** The health scripts in the `data` of an `argocd-cm`. A key of its own beats the shared map. */
export function readArgoConfigMap(data: Record<string, unknown>, from: string): Found[] {
  const entries = [
    ...mapSettings(data[MAP_KEY], `${from}, ${MAP_KEY}`),
    ...Object.entries(data).flatMap(([key, value]) => splitSetting(key, value, `${from}, ${key}`)),
  ];
  const overrides = new Map<string, Partial<Record<Setting['type'], Setting>>>();
  const refusals: Refusal[] = [];
  for (const entry of entries) {
    if ('reason' in entry) refusals.push(entry);
    else overrides.set(entry.key, { ...overrides.get(entry.key), [entry.type]: entry });
  }
  const rules = [...overrides].map(([key, one]) => ruleFor(key, one.health, one.useOpenLibs));
  return [...rules, ...refusals];
}

function mapSettings(text: unknown, from: string): (Setting | Refusal)[] {
  const refuse = (reason: string, place = from): Refusal[] => [{ from: place, name: '', reason }];
  if (text === undefined || text === null) return [];
  if (typeof text !== 'string') return refuse('Its value must be text. Put "|" after the key.');
  let map: unknown;
  try {
    map = readDocuments(text)[0]?.value ?? {};
  } catch (error) {
    return refuse(`In its value, ${messageOf(error)}.`);
  }
  if (!isRecord(map)) return refuse('Its value must be a map from group/Kind to settings.');

  return Object.entries(map).flatMap(([key, override]): (Setting | Refusal)[] => {
    const place = `${from}, ${key}`;
    if (override === null) return [];
    if (!isRecord(override)) return refuse('It must be a map with the key health.lua.', place);
    const settings: Setting[] = [
      { key, type: 'health', value: override['health.lua'], from: place },
      { key, type: 'useOpenLibs', value: override['health.lua.useOpenLibs'], from: place },
    ];
    return settings.filter(({ value }) => value !== undefined);
  });
}

function splitSetting(name: string, value: unknown, from: string): (Setting | Refusal)[] {
  const [, type, groupKind = ''] = SPLIT_KEY.exec(name) ?? [];
  if (type === undefined || OTHER_TYPES.includes(type)) return [];
  if (type !== 'health' && type !== 'useOpenLibs') {
    const hint = didYouMean(type, ['health', 'useOpenLibs', ...OTHER_TYPES]);
    return [{ from, name: '', reason: `Argo CD has no customization "${type}".${hint}` }];
  }
  if (!/^[^_]+(_[^_]+)?$/.test(groupKind)) {
    return [{ from, name: '', reason: 'The key must end in group_Kind, Kind or all.' }];
  }
  return [{ key: groupKind === 'all' ? '*/*' : groupKind.replace('_', '/'), type, value, from }];
}

function ruleFor(key: string, health?: Setting, useOpenLibs?: Setting): Found {
  const refuse = (setting: Setting | undefined, reason: string): Refusal => {
    return { from: setting?.from ?? '', name: argoNameOf(key), reason };
  };
  if (!health)
    return refuse(useOpenLibs, `No health script has the key ${key}, so it does nothing.`);
  if (/[?[{]/.test(key)) return refuse(health, 'Only * is read as a wildcard, not ?, [] or {}.');
  if (typeof health.value !== 'string' || !health.value.trim()) {
    return refuse(health, 'The script must be text that is not empty.');
  }
  const flag = String(useOpenLibs?.value ?? false).trim();
  if (!TRUE.test(flag) && !FALSE.test(flag)) {
    return refuse(useOpenLibs, 'useOpenLibs must be true or false.');
  }
  return {
    from: health.from,
    object: argoObjectOf(key, health.value, { openLibs: TRUE.test(flag) }),
  };
}
