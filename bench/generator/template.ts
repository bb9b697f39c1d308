import type { Identity } from '@/lib/demo/objects/metadata';
import type { KubeObject } from '@/lib/kube/object';
import { noise } from './model';

const HEX = Array.from({ length: 65536 }, (_, value) => value.toString(16).padStart(4, '0'));

export function hex(length: number, seed: number, salt: number): string {
  let text = '';
  for (let at = 0; at < length; at += 4) text += HEX[noise(seed, salt + at) & 0xffff];
  return text;
}

export function uid(seed: number, salt: number): string {
  const digits = hex(32, seed, salt);
  const middle = `${digits.slice(8, 12)}-${digits.slice(12, 16)}-${digits.slice(16, 20)}`;
  return `${digits.slice(0, 8)}-${middle}-${digits.slice(20)}`;
}

export const time = (milliseconds: number): string =>
  `${new Date(milliseconds).toISOString().slice(0, 19)}Z`;

/**
 * Alternating literal text and field names. Filling a template is fifty times quicker than building
 * an object.
 */
export type Template = string[];

/** The identity of an object in a template. Its creation time becomes the field `created`. */
export function identify(
  kind: string,
  name: string,
  id: string,
  namespace = '~namespace~',
): Identity {
  return { apiVersion: 'apps/v1', kind, namespace, name, uid: id, createdAt: 0 };
}

/**
 * Makes a template of an object as an item of a list, which has no apiVersion or kind. Each `~name~`
 * in it is a field, and so are its version, times and digests.
 */
export function templateOf({ apiVersion, kind, ...object }: KubeObject): Template {
  // An API server writes managedFields last.
  const { managedFields, ...metadata } = { managedFields: [], ...object.metadata };
  const versioned = { ...metadata, resourceVersion: '~version~', managedFields };
  return JSON.stringify({ ...object, metadata: versioned })
    .replace(/"restartCount":\d+/, '"restartCount":~restarts~')
    .replace(/"(generation|observedGeneration)":-1/g, '"$1":~generation~')
    .replace(/"deployment.kubernetes.io\/revision":"-1"/, (text) =>
      text.replace('-1', '~revision~'),
    )
    .replace(/kube-api-access-\w{5}/g, 'kube-api-access-~volume~')
    .replace(/containerd:\/\/\w{64}/g, 'containerd://~container~')
    .replace(/sha256:\w{64}/g, 'sha256:~image~')
    .replace(/"[0-9a-f]{64}"/g, '"~checksum~"')
    .replace(/1970-01-01T00:00:00Z/g, '~created~')
    .replace(/19\d\d-\d\d-\d\dT[\d:]+Z/g, '~changed~')
    .split('~');
}

export function fill(template: Template, fields: Record<string, string | number>): string {
  let text = template[0]!;
  for (let at = 1; at < template.length; at += 2) {
    const value = fields[template[at]!];
    if (value === undefined) throw new Error(`The template's field ${template[at]} has no value.`);
    text += value + template[at + 1]!;
  }
  return text;
}

/** Builds each template once. */
export function memoized<Key extends unknown[]>(
  build: (...key: Key) => KubeObject,
): (...key: Key) => Template {
  const templates = new Map<string, Template>();
  return (...key) => {
    const id = key.join();
    if (!templates.has(id)) templates.set(id, templateOf(build(...key)));
    return templates.get(id)!;
  };
}
