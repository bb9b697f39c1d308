import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';

/** Where a credential lies in a text. */
export type Range = readonly [start: number, end: number];

/** These mark a whole URL or assignment, host and name included, or need a file to read. */
const UNFIT_RULES = /-(?:aws|gcp|basicauth|database-connection-string|privatekey|filter-comments)$/;

let reported: Range[] = [];

// The rules are run without secretlint's core, which is asynchronous and keeps a record of each run.
const context = {
  createTranslator: () => () => ({}),
  report: ({ range }: { range: Range }) => void reported.push(range),
} as unknown as SecretLintRuleContext;

const scanners = rules
  .filter(({ meta }) => !UNFIT_RULES.test(meta.id))
  .map((rule) => rule.create(context, {}));

/** No service's token is shorter. */
const LONG_WORD = /[\w/+.-]{20}/;

/** The tokens of GitHub, GitLab, Slack, Vault and the other services that secretlint knows. */
function serviceTokens(content: string): Range[] {
  if (!LONG_WORD.test(content)) return [];
  reported = [];
  const source = { content, filePath: '', ext: '' } as SecretLintSourceCode;
  for (const scanner of scanners) void scanner.file?.(source);
  return reported;
}

/** The first group of each is the credential. */
const SHAPES = [
  // A private key, also one whose end is cut off.
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,40}-----|$))/dg,
  // A URL's password, which may hold "@" and "/". What begins like a port is one.
  /:\/\/[^\s:/@"']{0,256}:(?!\d{1,5}[/?#,;])([^\s"']{1,512}?)@(?!sha256:)(?![^\s@"',?;&]{0,512}@)/dg,
  // A token in place of a URL's user.
  /:\/\/((?=[\w-]*\d)[\w-]{20,256})(?::[\w-]{0,256})?@/dg,
  /\b(?:rediss?|nats):\/\/(?!default@)([^\s:/@]{1,256})@/dg,
  /(?<![\w/:.@-])[\w.%+-]{0,128}:(?!\/\/)(\S{1,256})@(?:tcp[46]?|unix)\(/dg,
  // user:password@host, as in the DSNs of MySQL and Snowflake.
  /(?<![\w/:.@-])(?!(?:mailto|sips?|email|[Gg]roup|User|serviceAccount):)[\w.%+-]{1,128}:(?!\/\/)([^\s"':]{1,256})@(?!sha\d+:)(?!user:)[\w(/[]/dg,
  // user/password@host, as Oracle has it.
  /(?:jdbc:oracle:\w+:|\b(?:sqlplus|expdp|impdp|rman)\s+(?:-\w+\s+)*)[\w$#]+\/("[^"]+"|[^\s@]+)/dg,
  /(?<![\w/.@-])[\w$#]{1,128}\/([^\s/@"']{1,128})@(?:\/\/|\(|[\w.-]+:\d{2,5}(?!\w))/dg,
  // A line of .pgpass.
  /^[\w.*-]+:(?:\d{2,5}|\*):[\w*-]+:[\w*-]+:(\S+)$/dgm,
  /\b(?:[Bb]earer|BEARER|Basic)[ \t]+((?=\S*(?:[\d=_]|[a-z][A-Z]))[\w.~+/=-]{8,})/dg,
  /\b(?:identified(?:\s+with\s+\w+)?\s+by|password)\s+\\?'([^']+?)\\?'/dgi,
  /\b(?:curl|wget)\b[^\n|;]{0,512}?\s(?:-[uU]|--user|--proxy-user)[\s=]*["']?[^\s:"']+:([^\s"']+)/dg,
  /\b(?:mysql\w*|mariadb[\w-]*)\b[^\n|;]{0,512}?\s-p(?!["']?\$)("[^"]+"|'[^']+'|[^\s"']+)/dg,
  // The passwords of Redis' access lists and sentinels, of .netrc, and of HAProxy.
  /^[ \t]*user \S+ [^\n>]{0,256}>(\S+)/dgm,
  /\bauth-pass[ \t]+\S+[ \t]+(\S+)/dg,
  /\b(?:(?:login|user(?:name)?)[ \t]+\S+[ \t]+password|insecure-password)[ \t]+(\S+)/dg,
  /\bstats auth[ \t]+[^\s:]+:(\S+)/dg,
  // PagerDuty's routing key, unlike a message broker's.
  /routing_?key\W{1,4}(\w{32})\b/dgi,
  // The path of a chat webhook is its credential.
  /https:\/\/[\w.-]{0,128}(?:hooks?|discord)[\w.-]{0,128}\/((?=[^\s"']{0,512}?[\w-]{20})[^\s"']+)/dg,
  // A password's hash, a JSON web token, and the keys of AWS, Google, Stripe, age and Fleetglass.
  /(\$(?:2[abxy]|apr1|argon2\w*|[156y])\$[\w./$=,+]{16,})/dg,
  /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/dg,
  /\b((?:AKIA|ASIA)[A-Z\d]{16}\b|AIza[\w-]{35}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{16,}|AGE-SECRET-KEY-\w+|fgc_[\w-]{32,})/dg,
];

/** The credentials that their own shape gives away, whatever they are called. */
export function rangesByShape(text: string): Range[] {
  const found = SHAPES.flatMap((shape) =>
    [...text.matchAll(shape)].map((match): Range => match.indices![1]!),
  );
  return [...found, ...serviceTokens(text)];
}
