import { memoized } from './memoized';
import * as setting from './settings';

/*
 * There is one rule. A name with a word such as "token", "pass" or "secret" has its value hidden,
 * unless the name also promises a setting and the value looks like that setting.
 */

/** These count wherever they stand, also within a longer word, as in `PGPASSWORD`. */
const CREDENTIAL_PART =
  /passw(?:or)?d?s?|passphrases?|passcode|secret(?!ar)(?:s(?!tore))?|token(?!i[sz])s?|credentials?|bearer|dockerconfig(?:json)?|dockercfg|kubeconfig/g;

/** A word that may name a credential. Those in the last three lines count only at the end. */
const CREDENTIAL_WORD = new RegExp(
  [
    `\\b(?:${CREDENTIAL_PART.source})\\b`,
    /\b(?:pass|pwd|pw|creds|psk|salt|cookie|dsn|auth|authorization|authentication)\b/.source,
    /\b(?:pgpass|netrc|userlist|(?:master|primary|basic)auth|connection ?strings?)\b/.source,
    /\b[a-z]*(?:require|db|user|admin|root|bind|store|key|ssh|smtp|mail|sql|redis|vnc|ftp)(?:pass|pw|pwd)\b/
      .source,
    /\b[a-z]*(?:api|app|access|account|auth|client|encryption|licen[cs]e|master|private|shared|signing) ?keys?\b/
      .source,
    /\bweb ?hook(?= ?ur[il]s?\b|$)/.source,
    /(?<= )keys?$|\b(?:pepper|pin|pat|sig|signature|sas|hmac|jwt|r[ow]community|community)$/.source,
    /\b(?:encrypt|honeycomb team)$/.source,
  ].join('|'),
  'g',
);

/**
 * The kind of setting that a name suggests, and the test of a value of that kind. Every row that
 * matches counts. A pattern sees the name's last credential word, the word before it, and those
 * after it.
 */
const PROMISES: [name: RegExp, looksRight: (value: string) => boolean][] = [
  [
    / (?:ttl|timeout|expir\w+|lifetime|lifespan|validity|duration|interval|period|age|leeway|seconds|minutes|hours|days|ms|length|len|size|count|limit|max|min|rate|rounds|iterations|port|version|mode)\b|\btokens$|^(?:max|min|num) \w+s$/,
    setting.isAmount,
  ],
  [
    / (?:files?|filename|paths?|dir|directory|location|mount|request)$|^pwd$|\bkubeconfig$/,
    setting.isPath,
  ],
  [
    / (?:names?|namespace|path|refs?|reference|selector|client id|tag)$|^(?:existing|tls|ssl|ca|certs?|certificate|pull|credentials?|creds?) secrets?$|^inject secret /,
    setting.isName,
  ],
  [
    /(?<!pass\w*|pwd?) (?:ur[il]s?|endpoint|hosts?|hostname|address|addr|server|service|upstream|grpc|domains?|issuer|registry|repository)$| stdin$/,
    setting.isAddress,
  ],
  [
    /(?<!pass\w*|pwd?) (?:user|username|login|email|role|database|backend|manager|store|cache|bucket|topic|volume|region|realm|group|audiences?|scopes?)$/,
    setting.isWords,
  ],
  [
    / (?:type|kind|mode|methods?|mechanisms?|policy|strategy|provider|source|engine|driver|plugin|class|algorithm|encryption|format|encoder|encoding|headers?|prefix|field|property|claim|rotation|same ?site|env|var)$/,
    setting.isWords,
  ],
  [
    /^(?:topology|labels?|partition|routing|cache|sort|foreign|idempotency|match|annotation|taint|toleration|selector|group|shard|index|lock|object|message|record|tag|time|log|username) keys?$/,
    setting.isWords,
  ],
  [/ images?$/, setting.isImage],
  [/^pub(?:lic)? keys?$/, () => true],
  [/\b(?:auth|authorization|authentication)$/, setting.isAuthMethod],
  [/\b(?:dsn|connection ?strings?)\b/, setting.isConnectionString],
];

/** Words that say only how a value is written. */
const ENCODING = /(?: (?:value|data|base|b|enc|hex|txt))+$/;

/** A name in lower case, with one space between its words. */
export const wordsOf = memoized((name): string =>
  name
    .slice(-256)
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, '$1$3 $2$4')
    .toLowerCase()
    .replace(CREDENTIAL_PART, ' $& ')
    .replace(/[^a-z]+/g, ' ')
    .trim()
    .replace(ENCODING, ''),
);

/** The part of a name that says what its value is, if it has a credential word. */
const subjectOf = memoized((name): { words: string; endsInCredential: boolean } | undefined => {
  const words = wordsOf(name);
  const last = [...words.matchAll(CREDENTIAL_WORD)].at(-1);
  if (!last) return undefined;
  return {
    words: words.slice(words.lastIndexOf(' ', last.index - 2) + 1),
    endsInCredential: last.index + last[0].length === words.length,
  };
});

export function suggestsCredential(name: string): boolean {
  return subjectOf(name) !== undefined;
}

/** Whether the value of a variable, flag, key or field of this name is taken for a credential. */
export function isCredential(name: string, value: string): boolean {
  const subject = subjectOf(name);
  const text = value.trim();
  if (!subject || setting.isNeverCredential(text)) return false;
  if (!subject.endsInCredential && setting.isSmallAmount(text)) return false;
  return !PROMISES.some(([promise, looksRight]) => promise.test(subject.words) && looksRight(text));
}

/**
 * The name that decides whether a field is hidden. Within a map such as `credentials`, it includes
 * the map's name.
 */
export function nameWithin(outer: string, name: string): string {
  if (outer === '' || suggestsCredential(name)) return name;
  const words = subjectOf(outer)?.words;
  return words === undefined || / (?:refs?|selector)$/.test(words) ? name : `${words} ${name}`;
}

/** A bare `key` is that of a selector, a toleration or a map, unless it is in a map such as `api`. */
export function nameOfKeyIn(parent: string): string {
  const isOwner = /\b(?:api|app|access|encryption|licen[cs]e|master|private|signing|ssh|tls)$/;
  return isOwner.test(wordsOf(parent)) ? `${parent} key` : 'key';
}

const SETTINGS_FILE =
  /\.(?:ya?ml|json|conf|cfg|cnf|config|properties|ini|toml|xml|env|hcl|sh|lua|js|py|rb|sql|html|tpl)$/i;

/**
 * The name without its extension, if it is that of a file of settings, whose lines are redacted one
 * by one. A file such as `secrets.yaml` does not count, since all of it is a credential.
 */
export function settingsFileStem(name: string): string | undefined {
  if (!SETTINGS_FILE.test(name)) return undefined;
  const stem = name.replace(SETTINGS_FILE, '');
  const subject = subjectOf(stem);
  return subject?.endsInCredential && !/\bauth\w*$/.test(subject.words) ? undefined : stem;
}

/** The short flags with which well-known clients take a password. */
const PASSWORD_FLAGS: [program: RegExp, flag: string][] = [
  [/\b(?:redis|valkey|keydb)-(?:cli|benchmark)\b/, '-a'],
  [/\b(?:sshpass|mongo(?:sh|dump|restore|export|import)?|cqlsh|login)\b/, '-p'],
  [/\b(?:sqlcmd|bcp|mosquitto_[ps]ub)\b/, '-P'],
  [/\bldap(?:search|add|modify|delete|whoami)\b/, '-w'],
];

/** The name of the argument that follows a flag, in a command that begins with `command`. */
export function nameAfterFlag(flag: string, command: string): string {
  if (!/^--?(?!(?:enable|disable|skip)-)\w[\w.-]*$/.test(flag)) return '';
  const isKnown = PASSWORD_FLAGS.some(([program, own]) => own === flag && program.test(command));
  return isKnown ? 'password' : flag;
}
