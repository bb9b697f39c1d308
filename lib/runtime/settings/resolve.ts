import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { readConfigFile, type GivenValue } from './config-file';
import { DEFINITIONS, flagOf, variableOf, type Settings } from './definitions';
import { asList, type Definition } from './values';

export type Environment = Record<string, string | undefined>;

/** A flag beats a variable, which beats the config file. Throws an error that names the place. */
export function resolveSettings(
  flags: Record<string, unknown>,
  environment: Environment,
): Settings {
  const configPath = (flags.config as string | undefined) ?? environment.FLEETGLASS_CONFIG;
  const file = configPath ? readConfigFile(absolute(configPath, '.')) : undefined;

  const entries = Object.entries<Definition>(DEFINITIONS).map(([name, definition]) => {
    const outside = fromFlag(name, flags) ?? fromVariable(name, definition, environment);
    const given = outside ?? file?.values.get(name);
    const value = parse(definition, given);
    if (!definition.isPath || value === undefined) return [name, value];
    const base = outside || !configPath ? '.' : dirname(absolute(configPath, '.'));
    const place = (path: unknown): string => absolute(String(path), base);
    return [name, Array.isArray(value) ? value.map(place) : place(value)];
  });
  return { ...Object.fromEntries(entries), clusters: file?.clusters ?? [] } as Settings;
}

/** Throws if one setting asks for what the others rule out. */
export function refuseContradictions(settings: Settings): void {
  const { hub, hubWrites, auth, oidcIssuer, oidcClientId, adminUser, adminGroup } = settings;
  if (hubWrites && !hub) throw new Error('--hub-writes needs --hub, the context to write to.');
  if (auth === 'oidc' && !(oidcIssuer && oidcClientId)) {
    throw new Error('--auth oidc needs --oidc-issuer and --oidc-client-id.');
  }
  if (auth !== 'oidc' && oidcIssuer) throw new Error('--oidc-issuer needs --auth oidc.');
  if (auth === 'token' && adminUser.length + adminGroup.length > 0) {
    throw new Error('--admin-user and --admin-group need --auth oidc or --auth proxy.');
  }
  if (settings.prometheusTokenFile && !settings.prometheusUrl) {
    throw new Error(
      '--prometheus-token-file needs --prometheus-url, the only place that gets the token.',
    );
  }
  refuseShardContradictions(settings);
}

function refuseShardContradictions(settings: Settings): void {
  const { shard, totalShards, peers, pod, podNamespace, podContext } = settings;
  if (!pod !== !podNamespace) throw new Error('--pod and --pod-namespace go together.');
  if (podContext && !pod) throw new Error('--pod-context needs --pod and --pod-namespace.');
  if (settings.peerPort === settings.port) throw new Error('--peer-port must differ from --port.');
  if (pod) return;
  if (shard >= totalShards) {
    throw new Error(`--shard ${shard} needs --total-shards above ${shard}: shards count from 0.`);
  }
  if (peers.length > 0 && peers.length !== totalShards) {
    const rule = 'It must list every replica in shard order, this one included.';
    throw new Error(`--peers has ${peers.length} URLs for ${totalShards} shards. ${rule}`);
  }
}

function fromFlag(name: string, flags: Record<string, unknown>): GivenValue | undefined {
  const value = typeof flags[name] === 'boolean' ? String(flags[name]) : flags[name];
  return value === undefined ? undefined : { value, place: `--${flagOf(name)}` };
}

function fromVariable(
  name: string,
  { form, isPath }: Definition,
  environment: Environment,
): GivenValue | undefined {
  const place = variableOf(name);
  const text = environment[place];
  // Kubernetes sets FLEETGLASS_PORT to tcp://… in each pod beside a Service called fleetglass.
  if (!text || text.startsWith('tcp://')) return undefined;
  if (form !== 'list') return { value: text, place };
  const parts = isPath ? text.split(delimiter) : text.split(',').map((part) => part.trim());
  return { value: parts.filter(Boolean), place };
}

function parse({ form, schema }: Definition, given: GivenValue | undefined): unknown {
  const result = schema.safeParse(form === 'list' ? asList(given?.value) : given?.value);
  if (result.success) return result.data;
  const shown = JSON.stringify(given?.value);
  throw new Error(`${given?.place} ${result.error.issues[0]?.message}, but is ${shown}.`);
}

/** No shell expands `~` in a file, or after `--flag=`. */
function absolute(path: string, base: string): string {
  return /^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : resolve(base, path);
}

export function defaultDataDir(environment: Environment): string {
  const usual: Record<string, string | undefined> = {
    darwin: join(homedir(), 'Library', 'Application Support'),
    win32: environment.LOCALAPPDATA,
  };
  const base = environment.XDG_STATE_HOME || usual[process.platform];
  return join(base ?? join(homedir(), '.local', 'state'), 'fleetglass');
}
