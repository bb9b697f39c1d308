import { BUILT_IN_RULES } from '@/lib/kinds';
import { valueAtSteps, type Step } from '@/lib/kube/diff/leaf-changes';
import { isRecord, listAt, textAt } from '@/lib/kube/object';
import { textInBase64 } from '@/lib/kube/secrets/encoded';
import { HIDDEN, isSecretObject, mayCopyValues } from '@/lib/kube/secrets/secret';
import { lastSegment } from './assignments';
import {
  isCredential,
  nameAfterFlag,
  nameOfKeyIn,
  nameWithin,
  settingsFileStem,
  suggestsCredential,
  wordsOf,
} from './names';
import { rangesByShape } from './shapes';
import { looksLikeKey, redactMessage, redactText } from './text';

/** What is known of a value from where it lies in its object. */
interface Place {
  /**
   * `fixed` is a part of a built-in kind, which has free text in a few fields alone. `kept` is never
   * redacted, and `secret` always is.
   */
  zone: 'fixed' | 'free' | 'message' | 'kept' | 'secret';
  /** The name that decides whether its value is hidden. */
  name: string;
  /** The fields with which its kind names a Secret, each as `parent.field`. */
  references: string[];
  /** Its field's name, or that of the list that it is in. */
  field: string;
  /** The field of the map that it is in. */
  parent: string;
  /** The command and the image of the container that it is in. */
  program: string;
}

/** The fields of built-in kinds that hold whatever their author likes. */
const FREE_FIELDS = new Set([
  'annotations',
  'data',
  'binaryData',
  'env',
  'httpHeaders',
  'args',
  'command',
  'parameters',
  'options',
  'mountOptions',
  'volumeAttributes',
  'url',
  'path',
  'repository',
]);

/** Maps whose keys are their author's, and say nothing of the object's structure. */
const OPEN_MAPS = /^(?:annotations|data|binaryData)$/;

/** In any kind, these hold names, labels or references. */
const KEPT_FIELDS =
  /^(?:name|generateName|namespace|uid|kind|apiVersion|image|imageID|labels|matchLabels|matchExpressions|nodeSelector|tolerations|ownerReferences|finalizers|valueFrom|envFrom|imagePullSecrets|secretKeyRef|secretRef)$/;

/** By API group, the fields that name a Secret or one of its keys, though they sound like values. */
const REFERENCES: Record<string, string[]> = {
  'external-secrets.io': ['data.secretKey', 'match.secretKey'],
  'monitoring.coreos.com': ['spec.secrets'],
  'traefik.io': ['basicAuth.secret', 'digestAuth.secret'],
  'traefik.containo.us': ['basicAuth.secret', 'digestAuth.secret'],
  'k8s.nginx.org': ['tls.secret', 'jwt.secret', 'basicAuth.secret', 'oidc.clientSecret'],
};

/** A Java keystore or a PKCS #12 file, in base64. */
const KEYSTORE = /^(?:\/u3\+7Q|zs7Ozg|MI[\w+/]{3}[AQgw]IBAz|MIACAQMw)[\w+/]{16}/;

/** Annotations with the checksum of a Secret, or with its name. */
const NO_CREDENTIAL = /^checksum\/|kubernetes\.io\/.*-secret$/;

/** Values under these look generated and are public. */
const PUBLIC =
  /hash|checksum|digest|fingerprint|revision|public|cert|bundle|\b(?:sha|ids?|names?|ref|path|file|version|tag|image|model)$/;

/** kubectl, kapp and Rancher keep a copy of the manifest in an annotation. */
export function isManifestCopy(annotation: string): boolean {
  return /last-applied|^kapp\.k14s\.io\/original$|^objectset\.rio\.cattle\.io\/applied$/.test(
    annotation,
  );
}

/** A copy of an object of this kind, with the same shape and without its credentials. */
export function redactObject(kind: string, object: unknown): unknown {
  return redact(kind, object, rootOf(kind));
}

/** The redacted value at a path. The rest of the object is not looked at. */
export function redactAt(kind: string, object: unknown, steps: Step[]): unknown {
  let place = rootOf(kind);
  let value = object;
  for (const step of steps) {
    const inner = valueAtSteps(value, [step]);
    place = typeof step === 'string' ? inMap(place, value, step) : inList(place, value, step);
    value = inner;
  }
  return redact(kind, value, place);
}

function rootOf(kind: string): Place {
  const zone = BUILT_IN_RULES.has(kind) ? 'fixed' : 'free';
  const references = REFERENCES[kind.slice(kind.indexOf('.') + 1)] ?? [];
  return { zone, name: '', references, field: '', parent: '', program: '' };
}

function inMap(outer: Place, map: unknown, field: string): Place {
  const { zone, name, references } = outer;
  const program = programOf(map) || outer.program;
  const place = { zone, name, references, field, parent: outer.field, program };
  if (zone === 'kept' || zone === 'secret') return place;
  const value = isRecord(map) && Object.hasOwn(map, field) ? map[field] : undefined;
  const isCopy = outer.field === 'annotations' && isManifestCopy(field);
  const isOpen = typeof value === 'string' && OPEN_MAPS.test(outer.field);
  // A Helm chart's `image` is a map, which may have a registry's password.
  const isKept = !isOpen && KEPT_FIELDS.test(field) && !(field === 'image' && isRecord(value));
  if (isCopy || field === 'stringData' || (field === 'data' && isSecretObject(map))) {
    place.zone = 'secret';
  } else if (isKept) {
    place.zone = 'kept';
  } else if (!isOpen && (field === 'message' || field === 'note')) {
    place.zone = 'message';
    place.name = '';
  } else if (zone === 'fixed') {
    if (FREE_FIELDS.has(field)) place.zone = 'free';
  } else {
    const label =
      field === 'value' && (textAt(map, 'name') || textAt(map, 'key') || textAt(map, 'path'));
    place.field = label || field;
    place.name = nameWithin(name, ownName(outer, map, place.field));
  }
  return place;
}

/** The command and the image of a container. Other maps have none. */
function programOf(map: unknown): string {
  if (!isRecord(map) || (map.command === undefined && map.image === undefined)) return '';
  return [...listAt(map, 'command'), textAt(map, 'image')].join(' ').trim();
}

/** The name of a field, with what its neighbours say of it. */
function ownName(outer: Place, map: unknown, field: string): string {
  if (outer.references.includes(`${outer.field}.${field}`)) return 'secret name';
  if (NO_CREDENTIAL.test(field)) return '';
  if (field === 'key') {
    const isPointer = outer.field === 'items' || textAt(map, 'name') || textAt(map, 'secretName');
    return isPointer ? 'key field' : nameOfKeyIn(outer.field);
  }
  // The prefix of an annotation names its tool, as in external-secrets.io/force-sync.
  return lastSegment(field);
}

function inList(outer: Place, list: unknown, step: Step): Place {
  if (outer.zone !== 'free' || typeof step !== 'number' || !Array.isArray(list)) return outer;
  const earlier = list.slice(Math.max(0, step - 32), step).filter((one) => typeof one === 'string');
  const program = [outer.program, ...earlier].join(' ').slice(-1024);
  const previous: unknown = list[step - 1];
  const isFlag = /^--|^-(?:[a-z][a-z.-]*|[A-Z]|[DX]\S+)(?:=|$)/.test(String(list[step]));
  const flagged = typeof previous === 'string' && !isFlag ? nameAfterFlag(previous, program) : '';
  return { ...outer, program, name: suggestsCredential(flagged) ? flagged : outer.name };
}

function redact(kind: string, value: unknown, place: Place): unknown {
  if (place.zone === 'kept' || typeof value === 'boolean' || value === null) return value;
  if (Array.isArray(value)) {
    return value.map((item, index) => redact(kind, item, inList(place, value, index)));
  }
  if (isRecord(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, one]) => [key, redact(kind, one, inMap(place, value, key))]),
    );
  }
  if (value === undefined || value === '' || place.zone === 'fixed') return value;
  if (place.zone === 'secret') return HIDDEN;
  const isFile = settingsFileStem(place.field) !== undefined && /[:=]/.test(String(value));
  if (!isFile && isCredential(place.name, String(value))) return HIDDEN;
  if (typeof value !== 'string') return value;
  return place.zone === 'message' ? redactMessage(value) : redactString(kind, value, place);
}

function redactString(kind: string, text: string, place: Place): string {
  const { field, parent, program } = place;
  if (kind === 'secrets' && parent === 'annotations' && mayCopyValues(field, text)) return HIDDEN;
  // Outside a ConfigMap, base64 under `data` is a Secret's, even where nothing says so.
  if (parent === 'data' && kind !== 'configmaps' && isPaddedBase64(text)) return HIDDEN;
  if (KEYSTORE.test(text) || (looksLikeKey(text) && !PUBLIC.test(wordsOf(field)))) return HIDDEN;
  if (/^(?:args|command)$/.test(field)) return redactArgument(text, program);
  // In a list of users, each has its password after a colon.
  if (/\busers$/.test(wordsOf(field)) && /^(?!system:)[\w.@-]+:[^\s/]/.test(text))
    return text.replace(/(?<=(?:^|[\s,;])[\w.@-]{1,128}:)[^\s:]+/g, HIDDEN);
  return redactText(text, settingsFileStem(field));
}

/** The password of `mysql -pX` or `rabbitmqctl add_user name X` is known by the words before it. */
function redactArgument(text: string, program: string): string {
  const own = redactText(text);
  if (/\s/.test(text)) return own;
  const before = `${program.replace(/\s+/g, ' ')} `;
  const ranges = rangesByShape(before + text).filter(([start]) => start >= before.length);
  if (ranges.length === 0 || own !== text) return own;
  return text.slice(0, Math.min(...ranges.map(([start]) => start)) - before.length) + HIDDEN;
}

function isPaddedBase64(text: string): boolean {
  if (text.length % 4 !== 0 || !/^[A-Za-z\d+/]+={0,2}$/.test(text)) return false;
  return text.endsWith('=') || text.length > 128 || textInBase64(text) !== undefined;
}
