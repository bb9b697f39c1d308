import type { ExecConfig } from '@/lib/sources/cluster-config';

const SECRET_NAME = /secret|token$|passw|key$/i;

/** Shorter values, such as `true`, are not secrets and would blank out ordinary words. */
const SHORTEST_SECRET = 6;

/** A JSON web token, an EKS or Google token, a private key, and any value labelled as a secret. */
const SECRET_SHAPES = [
  /\b(?:eyJ[\w-]{10,}\.|k8s-aws-v1\.|ya29\.)[\w.-]+/g,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*/g,
  /(?<=\bBearer )[\w.~+/=-]{16,}/gi,
  /(?<=(?:token|secret|password|KeyData)(?:"\s?:\s?"|=))[^\s"&]+/gi,
];

/**
 * Removes secrets from a plugin's output, which repeats them in a debug mode or a usage message.
 */
export function redact(text: string, { args, env }: ExecConfig): string {
  const flags = args.flatMap((flag, index): [string, string][] => {
    const [, name, value] = /^(-[^=]+)(?:=([^]*))?$/.exec(flag) ?? [];
    return name ? [[name, value ?? args[index + 1] ?? '']] : [];
  });
  const known = [...flags, ...Object.entries(env)]
    .filter(([name, value]) => SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET)
    .map(([, value]) => value);
  return [...known, ...SECRET_SHAPES].reduce<string>(
    (rest, secret) => rest.replaceAll(secret, '[hidden]'),
    text,
  );
}
