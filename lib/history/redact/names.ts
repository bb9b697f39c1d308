/**
 * What the name of a variable, flag, key or field says of its value. A `likely` name also has plain
 * uses, as in `auth: ldap`. A `setting` is about a credential and holds none, as in `TOKEN_TTL`.
 */
export type NameClass = 'credential' | 'likely' | 'setting' | 'other';

const words = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

const CREDENTIAL =
  /(?:passw(?:or)?ds?|passphrases?|passcode|secrets?|tokens?|credentials?|(?:api|access|secret|private|license|master|account)keys?)$|^(?:creds|htpasswd|pgpass|netrc|userlist|dockerconfig(?:json)?|dockercfg|psk|(?:require|db|user|admin|root|bind|store|key|ssh|smtp|mysql|redis)(?:pass|pw|pwd)|(?:master|primary)auth)$/;

/** These count only as the last word. */
const LIKELY = words(`
  pass pwd pw auth authorization authentication bearer key keys salt pepper cookie pin pat sig
  signature sas hmac jwt community`);

/** After a credential's name, these make it the name of something else. */
const SETTING = words(`
  name names namespace ref refs reference selector file files filename path paths dir directory
  location mount volume url urls uri endpoint host hosts hostname address addr server service port
  domain region arn id ids identifier user username login email ttl timeout expiry expires
  expiration lifetime lifespan validity duration interval period age seconds minutes hours days ms
  length len size count limit max min enabled enable disabled required optional type kind mode
  method methods policy provider source store backend manager engine driver plugin class algorithm
  format encoder encoding header prefix field claim issuer audience scope scopes role version
  rotation cache stdin env var template image tag repository registry description`);

/** After `password`, these say whose it is. */
const OWNERS = words('user login email server service backend cache registry repository manager');

/** As the first word, these make it a switch or an amount. */
const SWITCH = words('enable disable use no skip allow max min num is has existing automount');

/** Before `key` or `pass`, these give the word its ordinary meaning. */
const ORDINARY = words(`
  topology label labels partition routing cache sort primary foreign public pub idempotency match
  annotation taint toleration selector group shard hash index lock object message record tag
  username user password fastcgi uwsgi scgi grpc memcached`);

/** `tlsSecret` and the like name a Secret. */
const NAMES_A_SECRET = words(`
  tls pull credentials credential creds cert certs certificate ca config ssl`);

/** A file of settings is judged by its lines, whatever it is called. */
const SETTINGS_FILE =
  /\.(?:ya?ml|json|conf|cfg|cnf|config|properties|ini|toml|xml|env|hcl|sh|lua|js|py|rb|sql|html|tpl)$/i;

export function classOfName(name: string): NameClass {
  if (SETTINGS_FILE.test(name)) return 'other';
  const parts = name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, '$1$3 $2$4')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  while (parts.length > 1 && /^(?:value|data|base|b|enc|hex|txt)$/.test(parts.at(-1)!)) parts.pop();
  const last = parts.at(-1) ?? '';
  const previous = parts.at(-2) ?? '';
  if (/^passw(?:or)?d$/.test(last)) return 'credential';
  if (/^passw/.test(previous) && OWNERS.has(last)) return 'likely';
  if (SETTING.has(last) || (parts.length > 1 && SWITCH.has(parts[0]!))) return 'setting';
  if (/^secrets?$/.test(last) && NAMES_A_SECRET.has(previous)) return 'setting';
  if (/^(?:keys?|pass)$/.test(last) && ORDINARY.has(previous)) {
    return last === 'pass' && previous === 'user' ? 'credential' : 'setting';
  }
  const at = parts.findLastIndex(
    (part, index) => CREDENTIAL.test(part) || CREDENTIAL.test(`${parts[index - 1] ?? ''}${part}`),
  );
  if (at >= 0 && at === parts.length - 1) return 'credential';
  if (at >= 0) return parts.slice(at + 1).some((part) => SETTING.has(part)) ? 'setting' : 'likely';
  // A bare `key` is that of a selector, a toleration or a map.
  return LIKELY.has(last) && !(parts.length === 1 && last.startsWith('key')) ? 'likely' : 'other';
}

/** A switch, or a reference to a variable or a template. */
const NO_VALUE =
  /^(?:true|false|yes|no|on|off|none|null|nil|~|enabled|disabled|required|optional|\$\(\w+\)|\$\{[\w.]+\}|\$[A-Z_]+|\{\{[^{}]*\}\})?$/i;

const FILE_PATH = /^(?:\/[a-z\d_.-]+){2,}\/?$/;

/** An image with a version for its tag, or a server's address. */
const IMAGE_OR_ORIGIN =
  /^(?:[a-z][a-z\d./:-]*:v?\d+\.\d[\w.-]*(?:@sha256:\w+)?|https?:\/\/[a-z\d.-]+(?::\d+)?\/?)$/;

/** A way to authenticate, a host, a file, an image or a duration. */
const PLAIN_SETTING =
  /^(?:basic|digest|ldap|oidc|oauth2?|saml|jwt|token|anonymous|kubernetes|iam|mtls|tls|plain|scram[\w-]*|md5|trust|\d{1,3}|\$[a-z_]+|\d+(?:ms|[smhd])|[a-z][a-z\d+.-]*:\/\/\S*|[a-z\d.-]+:\d{2,5}|[a-z\d-]+(?:\.[a-z\d-]+)+|[a-z\d.:-]+\/[\w./-]+:[\w.-]+)$/;

/** Whether a value under a name of this class is taken for a credential. */
export function isCredential(nameClass: NameClass, value: string): boolean {
  if (nameClass !== 'credential' && nameClass !== 'likely') return false;
  const text = value.trim();
  if (NO_VALUE.test(text) || FILE_PATH.test(text) || IMAGE_OR_ORIGIN.test(text)) return false;
  return nameClass === 'credential' || !PLAIN_SETTING.test(text);
}

/** The class of a field within a map, such as `credentials`, whose own name has a class. */
export function classWithin(outer: NameClass, name: string): NameClass {
  const own = classOfName(name);
  const isPointer = /^(?:key|items|apiGroup|group|property)$/.test(name);
  return own === 'other' && outer === 'credential' && !isPointer ? 'likely' : own;
}

/** The short flags with which well-known clients take a password. */
const PASSWORD_FLAGS: [program: RegExp, flag: string][] = [
  [/\b(?:redis|valkey|keydb)-(?:cli|benchmark)\b/, '-a'],
  [/\b(?:sshpass|mongo(?:sh|dump|restore|export|import)?|cqlsh|login)\b/, '-p'],
  [/\b(?:sqlcmd|bcp|mosquitto_[ps]ub)\b/, '-P'],
  [/\bldap(?:search|add|modify|delete|whoami)\b/, '-w'],
];

/** The class of the argument that follows a flag, in a command that begins with `command`. */
export function classOfFlag(flag: string, command: string): NameClass {
  if (!/^--?[\w.-]+$/.test(flag)) return 'other';
  const isKnown = PASSWORD_FLAGS.some(([program, own]) => own === flag && program.test(command));
  return isKnown ? 'credential' : classOfName(flag);
}
