/* What the values of ordinary settings look like. names.ts says which name promises which. */

/** No test reads a longer value, which bounds the time that each takes. */
const LONGEST_SETTING = 1024;

const matches =
  (pattern: RegExp) =>
  (value: string): boolean =>
    value.length <= LONGEST_SETTING && pattern.test(value);

/** A word as users write one, in any one case or in camel case, or a short number. */
const WORD =
  /^(?:(?:[a-z]{1,16}|[A-Z]{1,12}|(?:[a-z]{2,16}|[A-Z]{2,5})?(?:[A-Z][a-z]{2,15}|Id){1,6})(?:256|384|512)?|\d{0,5}|[a-z]\d|k8s|oauth2|md5|argon2|x509|v\d[a-z]{1,5}\d)$/;

/** Whether it is only words and punctuation, unlike a generated key, an id or a hash. */
export function isWords(value: string): boolean {
  return value.length <= LONGEST_SETTING && value.split(/[ ,._/@-]/).every((one) => WORD.test(one));
}

export const isAmount = matches(
  /^(?:-?\d{1,10}(?:\.\d{1,6})? ?[a-zA-Z]{0,7}|(?:\d{1,6}[dhms]){2,4}|PT?(?:\d{1,6}[DHMS]){1,4}|v\d[\d.]*)$/,
);

export const isSmallAmount = matches(/^(?:\d{1,3}|\d{1,5}(?:ms|[smhd]))$/);

export const isPath = matches(/^(?=[/~.$]|.*\.[a-z][a-z\d]{1,9}$)[\w.~${}()/-]+$/);

/**
 * One or more DNS names, each perhaps after its namespace. A UUID and a key in hex do not match.
 */
const isDnsName = matches(/^(?!.*(?:[\da-f]{12}|[a-z\d]{24}))[a-z\d][a-z\d.,/-]*$/);

export function isName(value: string): boolean {
  return isDnsName(value) || isWords(value);
}

export const isAuthMethod = matches(
  /^(?:basic|digest|ldap|oidc|oauth2?|saml|jwt|token|anonymous|kubernetes|iam|m?tls|plain|scram-sha-\d+|md5|trust)$/i,
);

const isHost = matches(/^(?:[a-z\d.-]+:\d{2,5}|[a-z\d.-]+\.(?:[a-z]{2,8}|\d{1,3}))$/);

/** The endpoints of OAuth have a tenant's id in their path, which is public. */
const isOAuthEndpoint = matches(/^https?:\/\/[\w.:/-]+\/(?:token|authorize|auth|v2\.0)$/);

export function isAddress(value: string): boolean {
  return isWords(value) || isHost(value) || isOAuthEndpoint(value);
}

/** Its password is found within it, by its place or by its name. */
export const isConnectionString = matches(
  /^(?:[\w.%+-]+:(?:[^\s"':]+@[\w(/[]|\S+@(?:tcp|unix)\()|(?:jdbc:[^\s=]+|[a-z][\w ]{0,40})=[^=;& ][^;&=]*[;& ] ?[a-z][\w ]{0,40}=)/i,
);

const isSwitch = matches(
  /^(?:true|false|yes|no|on|off|none|null|nil|~|enabled|disabled|required|optional|trace|debug|info|warn|error)?$/i,
);

const isPlaceholder = matches(/^(?:\$\(\w+\)|\$\{[\w.]+\}|\{\{[^{}]*\}\})$/);

/** Base64 can begin with a slash too, so a path needs a well-known root or an extension. */
const isFile = matches(
  /^(?:\/(?:etc|var|run|mnt|opt|home|tmp|usr|srv|app|data|config|certs?|secrets?|vault)(?:\/[\w.-]+)+\/?|\.{0,2}(?:\/[\w.-]+)+\.[a-z][a-z\d]{1,4})$/,
);

const isArn = matches(/^arn:aws[\w-]*:[\w-]+:[\w-]*:\d*:[\w/:.+=@-]+$/);

export const isImage = matches(/^[a-z\d][a-z\d._:/-]*(?::[\w.-]+)?(?:@sha256:\w+)?$/);

/** Without a path, `admin:1.2x` could be a user and a password. */
const isVersionedImage = matches(
  /^[a-z][a-z\d.:-]*(?:\/[a-z\d._-]+)+:v?\d+\.\d[\w.-]*(?:@sha256:\w+)?$/,
);

const URL_PARTS = /^[a-z][a-z\d+.:-]{0,32}:\/\/(?:([^\s:/@]*)(:[^\s/@"']+)?@)?[\w.,:$-]+([/?].*)?$/;

/** A URL with no key in its user, path or query. A password in it is found by its place. */
function isPlainUrl(value: string): boolean {
  const parts = value.length <= LONGEST_SETTING && URL_PARTS.exec(value);
  if (!parts) return false;
  const [, user = '', , rest = ''] = parts;
  return isWords(user) && isWords(rest.replace(/[?=&$]/g, '/'));
}

/** A value whose form says what it is, whatever it is called. */
export function isNeverCredential(value: string): boolean {
  return [isSwitch, isPlaceholder, isFile, isArn, isVersionedImage, isPlainUrl].some((is) =>
    is(value),
  );
}
