import { spawn, type ChildProcess } from 'node:child_process';
import { basename } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { FailureReason } from '@/lib/api/reasons';
import { onAbort } from '@/lib/async/lifetime';
import { textAt } from '@/lib/kube/object';
import type { ExecConfig } from '@/lib/sources/cluster-config';
import { SourceError } from '@/lib/sources/source-error';
import type { Grant } from './credentials';

export class PluginError extends SourceError {
  constructor(
    message: string,
    /**
     * True if the plugin hung or asked for a sign-in. Running it again without a user would repeat
     * that.
     */
    readonly needsUser = false,
    reason: FailureReason = 'PluginFailed',
  ) {
    super('unauthorized', message, { reason });
  }
}

export interface PluginRun {
  timeoutMs: number;
  signal: AbortSignal;
  /** Called with the plugin's output so far, which may have a link and a code to sign in with. */
  onPrompt(text: string): void;
}

const LONGEST_OUTPUT = 1024 * 1024;
const LONGEST_PROMPT = 1000;

/** More is kept than is shown, so that redaction does not miss a secret that was cut in two. */
const KEPT_PROMPT = 16 * 1024;

/** How plugins send someone to a login page, as opposed to naming a URL that they cannot reach. */
const LOGIN_PROMPTS = [
  /\b(?:open(?:ed|ing)?|launch(?:ed|ing)?|visit|go to|navigate)\b.{0,200}\b(?:browser|to (?:sign|log) ?in|to authenticate)\b/i,
  /\bbrowser\b.{0,200}\b(?:open|launch)(?:ed)?\b/i,
  /\benter the code\b/i,
];

/** A browser that the plugin opened may hold its pipes, so they are awaited only briefly. */
const PIPE_GRACE_MS = 250;

/** Runs an exec plugin once. Its standard output holds the credential, so no error repeats it. */
export function runPlugin(exec: ExecConfig, run: PluginRun): Promise<Grant> {
  const name = `the credential plugin "${basename(exec.command)}"`;
  const spec = { interactive: false, cluster: exec.clusterInfo };
  const info = JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec });

  return new Promise((resolve, reject) => {
    const child = spawn(exec.command, exec.args, {
      env: { ...process.env, FLEETGLASS_TOKEN: undefined, ...exec.env, KUBERNETES_EXEC_INFO: info },
      stdio: 'pipe',
      detached: process.platform !== 'win32',
    });
    // Otherwise it stays open and empty: a plugin that prompts waits there until it is ended.
    if (exec.neverPrompts) child.stdin.on('error', () => undefined).end();
    let output = '';
    let said = '';
    const shown = (): string =>
      redact(stripVTControlCharacters(said), exec).slice(-LONGEST_PROMPT).trim();
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      if (output.length < LONGEST_OUTPUT) output += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      said = (said + text).slice(-KEPT_PROMPT);
      run.onPrompt(shown());
    });

    const fail = (what: string, hung = false, reason?: FailureReason): void => {
      const message = `${name} ${what}${shown() && `: ${shown()}`}`;
      // A browser that the plugin started may write to either pipe.
      const written = `${said}\n${output.slice(-KEPT_PROMPT)}`;
      const hasPrompted = LOGIN_PROMPTS.some((prompt) => prompt.test(written));
      reject(new PluginError(message, hung || hasPrompted, reason));
    };
    let hung = false;
    const timer = setTimeout(() => {
      hung = true;
      kill(child);
    }, run.timeoutMs);
    const forget = onAbort(run.signal, () => kill(child));
    const closePipes = (): void => child.stdio.forEach((pipe) => pipe?.destroy());

    child.on('error', (error: NodeJS.ErrnoException) => {
      said = exec.installHint ?? '';
      if (error.code === 'ENOENT') fail('is not installed', false, 'PluginNotInstalled');
      else fail(`cannot be run (${error.code})`);
    });
    // After a stall timers run before pipes are read, and an immediate runs after.
    child.on('exit', () => setTimeout(() => setImmediate(closePipes), PIPE_GRACE_MS).unref());
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      forget();
      if (hung) {
        // A prompt written to standard output is shown if it cannot be part of a credential.
        if (!said && !output.includes('{') && /\S\s+\S/.test(output))
          said = output.slice(-KEPT_PROMPT);
        return fail(`gave no answer in ${run.timeoutMs / 1000} s and was ended`, true);
      }
      if (code !== 0) return fail(`failed with ${signal ?? `exit code ${code}`}`);
      const grant = grantOf(output);
      if (grant) resolve(grant);
      else fail('printed no ExecCredential with a token or a certificate');
    });
  });
}

/** Ends the plugin's whole group, because many are shell scripts around another program. */
function kill(child: ChildProcess): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
  } catch {
    child.kill('SIGKILL');
  }
}

function grantOf(output: string): Grant | undefined {
  let credential: unknown;
  try {
    credential = JSON.parse(output.trim());
  } catch {
    return undefined;
  }
  const field = (name: string): string | undefined =>
    textAt(credential, 'status', name) || undefined;
  const grant: Grant = {
    token: field('token'),
    certificate: field('clientCertificateData'),
    key: field('clientKeyData'),
    expiresAt: Date.parse(field('expirationTimestamp') ?? '') || undefined,
  };
  return grant.token || (grant.certificate && grant.key) ? grant : undefined;
}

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
function redact(text: string, { args, env }: ExecConfig): string {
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
