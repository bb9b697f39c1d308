import { noise, suffix } from '@/bench/generator/model';
import { time, uid } from '@/bench/generator/template';

const SCHEMA_BYTES = 100_000;
const WORDS = Array.from({ length: 1500 }, (_, at) => suffix(2 + (noise(at, 70) % 8), at, 71));

/** A few words are common and most are rare, so a schema compresses about as a real one does. */
function word(seed: number, salt: number): string {
  return WORDS[Math.floor((noise(seed, salt) / 2 ** 32) ** 4 * WORDS.length)]!;
}

function property(seed: number, depth: number): object {
  const words = Array.from({ length: 8 + (noise(seed, 72) % 30) }, (_, at) => word(seed, 100 + at));
  const description = `${words.join(' ')}.`;
  if (depth === 0) return { description, type: noise(seed, 73) % 4 ? 'string' : 'integer' };
  const children = Array.from({ length: 4 }, (_, at) => noise(seed, 74 + at));
  const properties = children.map((child) => [
    word(child, 80) + word(child, 81),
    property(child, depth - 1),
  ]);
  return { description, type: 'object', properties: Object.fromEntries(properties) };
}

export function customKind(place: number): { group: string; resource: string; kind: string } {
  const name = `widget${suffix(5, place, 90)}`;
  return {
    group: `operator-${place >> 2}.example.com`,
    resource: `${name}s`,
    kind: `W${name.slice(1)}`,
  };
}

const schemas: string[] = [];

function schemaOf(place: number): string {
  const properties: Record<string, object> = {};
  for (let bytes = 0, at = 0; bytes < SCHEMA_BYTES; at++) {
    // As real schemas embed the same pod template and selectors, two parts in three are shared.
    const seed = at % 3 ? noise(place, at) % 40 : noise(place * 1000 + at, 91);
    bytes += JSON.stringify((properties[`field${at}`] = property(seed, 2))).length;
  }
  return JSON.stringify({ type: 'object', properties: { spec: { type: 'object', properties } } });
}

/** Every cluster has the same CRDs, under its own uids and times. */
export function renderCrd(cluster: number, place: number, installedAt: number): string {
  const { group, resource, kind } = customKind(place);
  const names = { plural: resource, singular: kind.toLowerCase(), kind, listKind: `${kind}List` };
  const created = time(installedAt - cluster * 3_600_000);
  const holds = (type: string) => ({ type, status: 'True', lastTransitionTime: created });
  return JSON.stringify({
    metadata: {
      name: `${resource}.${group}`,
      uid: uid(cluster * 1000 + place, 92_000),
      resourceVersion: '1',
      generation: 1,
      creationTimestamp: created,
    },
    spec: {
      group,
      names,
      scope: 'Namespaced',
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: '~' } }],
      conversion: { strategy: 'None' },
    },
    status: {
      conditions: [holds('NamesAccepted'), holds('Established')],
      acceptedNames: names,
      storedVersions: ['v1'],
    },
  }).replace('"~"', () => (schemas[place] ??= schemaOf(place)));
}
