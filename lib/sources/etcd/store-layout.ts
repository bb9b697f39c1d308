import { kindId, type GroupResource } from '@/lib/kube/reference';
import { BUILT_IN_KINDS } from './decoding/built-in-kinds';

/** A key of etcd with one character for each byte, so that strings sort as etcd sorts keys. */
export type StoreKey = string;

/** All objects of one kind in one cluster. */
export interface KeyPrefix {
  cluster: string;
  folder: string;
  /** What all their keys begin with, up to the closing slash. */
  prefix: StoreKey;
}

/** The built-in kinds whose folder is not simply their resource. */
const FOLDERS = new Map([
  ['nodes', 'minions'],
  ['services', 'services/specs'],
  ['endpoints', 'services/endpoints'],
  ['replicationcontrollers', 'controllers'],
  ['ingresses.networking.k8s.io', 'ingress'],
  ['apiservices.apiregistration.k8s.io', 'apiregistration.k8s.io/apiservices'],
  [
    'customresourcedefinitions.apiextensions.k8s.io',
    'apiextensions.k8s.io/customresourcedefinitions',
  ],
]);

/** What an API server puts for `{resource}`. */
export function folderOf(kind: GroupResource): string {
  const id = kindId(kind);
  const usual = BUILT_IN_KINDS.has(id) ? kind.resource : `${kind.group}/${kind.resource}`;
  return FOLDERS.get(id) ?? usual;
}

const BEYOND_ASCII = /[^\0-\x7f]/;

function keyOfText(text: string): StoreKey {
  return BEYOND_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text;
}

export function textOfKey(key: StoreKey): string {
  return BEYOND_ASCII.test(key) ? Buffer.from(key, 'latin1').toString() : key;
}

const TEMPLATE = /^(\/[^{}]*)\{(cluster|resource)\}(\/[^{}]*)\{(cluster|resource)\}\/?$/;

/** A folder has two parts if it begins with a group, which has a dot, or with `services`. */
const FOLDER = '(?<folder>(?:[^/.]*\\.[^/]*|services)/[^/]+|(?!services/)[^/.]+)';
const CLUSTER = '(?<cluster>[^/]+)';

/** What is wrong with a template, if anything. */
export function templateProblem(template: string): string | undefined {
  const [, head = '', first, middle = '', second] = TEMPLATE.exec(template) ?? [];
  if (!first || first === second) {
    return 'must begin with /, hold {cluster} and {resource} once each with a / after the first, and end with the second';
  }
  const before = first === 'resource' ? head : middle;
  return before.endsWith('/') ? undefined : 'must have a / before {resource}';
}

/**
 * Where a shared etcd keeps each cluster's objects. A key is read from its start, part by part, so
 * no name further on is ever taken for the word `clusters`.
 */
export class StoreLayout {
  /** What every key begins with. */
  readonly root: StoreKey;
  private readonly middle: StoreKey;
  private readonly isByKind: boolean;
  private readonly pattern: RegExp;

  /** The template has passed `templateProblem`. */
  constructor(template: string) {
    const [, head = '', first, middle = ''] = TEMPLATE.exec(keyOfText(template)) ?? [];
    this.root = head;
    this.middle = middle;
    this.isByKind = first === 'resource';
    const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]|]/g, '\\$&');
    const [left, right] = this.isByKind ? [FOLDER, CLUSTER] : [CLUSTER, FOLDER];
    this.pattern = new RegExp(`^${literal(head)}${left}${literal(middle)}${right}/`);
  }

  /** The longest prefix that holds this folder for every cluster. Each such scope has one watch. */
  scopeOf(folder: string): StoreKey {
    return this.isByKind ? this.root + keyOfText(folder) + this.middle : this.root;
  }

  prefixOf(cluster: string, folder: string): StoreKey {
    const [left, right] = this.isByKind ? [folder, cluster] : [cluster, folder];
    return `${this.root}${keyOfText(left)}${this.middle}${keyOfText(right)}/`;
  }

  /** Undefined for a key that is no cluster's. What follows the prefix is `[NAMESPACE/]NAME`. */
  parsePrefix(key: StoreKey): KeyPrefix | undefined {
    const match = this.pattern.exec(key);
    if (!match) return undefined;
    const cluster = textOfKey(match.groups!.cluster!);
    const folder = textOfKey(match.groups!.folder!);
    // Bytes that are not UTF-8 would not lead back to the key.
    const prefix = this.prefixOf(cluster, folder);
    return prefix === match[0] ? { cluster, folder, prefix } : undefined;
  }
}
