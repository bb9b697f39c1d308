import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import { memoized } from './memoized';
import { isWords } from './settings';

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
  /:\/\/[^\s:/@"']{1,256}:(\d{1,5}[#?][^\s"'/@=]{0,256})@/dg,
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
  /\bset password\b[^\n=;]{0,256}=\s{0,8}(?:password\()?\\?'([^']{1,256}?)\\?'/dgi,
  /\bauthorization["']?[ \t]{1,64}[a-z-]{1,32}[ \t]{1,64}([^\s"';]+)[ \t]*;?\r?$/dgim,
  /\.(?:auth|changeUserPassword)\([^,()\n]{1,128}, *\\?["']([^"'\n]{1,256}?)\\?["']/dg,
  // LDIF puts two colons before base64.
  /(?:password|pw):: (\S+)/dgi,
  // The users of a JAAS login module.
  /\buser_(?!(?:name|id|agent)=)[\w.-]{1,128}=\\?"([^"]{1,256}?)\\?"/dg,
  // A key in a query, and in the path of a Telegram bot.
  /[?&](?:key|code)=(?![${])([^\s&#"']+)/dg,
  /\/bot\d{5,16}:([\w-]{8,})/dg,
  // Commands that take a password by its position, or on their standard input.
  /\bmc (?:alias set|config host add)(?: +--\S{1,64}){0,4}(?: +\S{1,256}){3} +(?!["']?\$)("[^"\n]+"|'[^'\n]+'|[^\s"']+)/dg,
  /\brabbitmqctl\b[^\n|;]{0,128}? (?:add_user|change_password|authenticate_user) +\S{1,256} +(?!["']?\$)("[^"\n]+"|'[^'\n]+'|[^\s"']+)/dg,
  /\b(?:htpasswd +-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} +\S{1,256} +\S{1,256}|vault login) +(?!["']?[$-])("[^"\n]+"|'[^'\n]+'|[^\s"']+)/dg,
  /\b(?:echo|printf) +(?:-n +|["']?%s["']? +)?(?!["']?\$)("[^"\n]{1,512}"|'[^'\n]{1,512}'|[^\s"'|]{1,512}) *\|[^\n|;]{0,256}?(?:--password-stdin|chpasswd)/dg,
  /\b(?:curl|wget|etcdctl)\b[^\n|;]{0,512}?\s(?:-[a-zA-Z]{0,6}?[uU]|--user|--proxy-user)[\s=]*["']?[^\s:"']+:([^\s"']+)/dg,
  /\b(?:mysql\w*|mariadb[\w-]*)\b[^\n|;]{0,512}?\s-p(?!["']?\$)("[^"]+"|'[^']+'|[^\s"']+)/dg,
  // The passwords of Redis' access lists and sentinels, of .netrc, and of HAProxy.
  /[ \t]>(?<=(?:^[ \t]{0,64}user|\bsetuser) [^\n]{1,512})([^\s>]\S*)/dgim,
  /\bauth-pass[ \t]+\S+[ \t]+(\S+)/dg,
  /\b(?:(?:login|user(?:name)?)[ \t]+\S+[ \t]+password|insecure-password)[ \t]+(\S+)/dg,
  /\bstats auth[ \t]+[^\s:]+:(\S+)/dg,
  // PagerDuty's routing key, unlike a message broker's.
  /routing_?key\W{1,4}(\w{32})\b/dgi,
  // A password's hash, a JSON web token, and the keys of AWS, Google, Stripe, age and Fleetglass.
  /(\$(?:2[abxy]|apr1|argon2\w*|[156y])\$[\w./$=,+]{16,})/dg,
  /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/dg,
  /\b((?:AKIA|ASIA)[A-Z\d]{16}\b|AIza[\w-]{35}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{16,}|tskey-[\w-]{8,}|AGE-SECRET-KEY-\w+|fgc_[\w-]{32,})/dg,
];

/** The path of a chat webhook is its credential, unless it is made of plain words. */
const WEBHOOK_PATHS = [
  /https:\/\/(?=[\w.-]{0,128}(?:hook|discord))[\w.-]{1,256}\/([^\s"']{20,})/dg,
  /https?:\/\/[\w.:-]{1,256}\/(?:[\w-]{1,32}\/){0,4}(?:web)?hooks?\/([^\s"']{8,})/dg,
];

/** `matchAll` would copy each pattern, which takes ten times as long as searching a short text. */
function rangesOf(shapes: RegExp[], text: string): Range[] {
  const ranges: Range[] = [];
  for (const shape of shapes) {
    shape.lastIndex = 0;
    for (let match; (match = shape.exec(text));) ranges.push(match.indices![1]!);
  }
  return ranges;
}

/** The credentials that their own shape gives away, whatever they are called. */
export const rangesByShape = memoized((text): readonly Range[] => {
  const paths = rangesOf(WEBHOOK_PATHS, text).filter((range) => !isWords(text.slice(...range)));
  return [...rangesOf(SHAPES, text), ...paths, ...serviceTokens(text)];
});
