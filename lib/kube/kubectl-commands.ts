import { podSpecOf, tcpPorts } from './containers';
import { listAt, textAt, type KubeObject } from './object';
import { KINDS_WITH_TEMPLATE } from './workloads';

/** How kubectl reaches a cluster. Without `files`, kubectl uses its default kubeconfig. */
export interface KubectlContext {
  name: string;
  files: string[];
}

export interface CommandTarget {
  context: KubectlContext;
  kind: string;
  namespace: string;
  name: string;
}

/** A cluster's context in the kubeconfig that Fleetglass hands out. */
export function gatewayContextOf(cluster: string): string {
  return `fleetglass/${cluster}`;
}

/** One word of a POSIX shell's command. */
export function shellWord(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Each value is joined to its flag, so that one which begins with a dash stays a value. */
function kubectl({ context, namespace }: CommandTarget, ...words: string[]): string {
  // The flag takes one file, and only the variable merges several.
  const files =
    context.files.length > 0 ? [`KUBECONFIG=${shellWord(context.files.join(':'))}`] : [];
  const place = [`--context=${shellWord(context.name)}`, `--namespace=${shellWord(namespace)}`];
  return [...files, 'kubectl', ...place, ...words.map(shellWord)].join(' ');
}

/** For a workload, kubectl picks one of its pods. */
function execCommand(target: CommandTarget, container: string): string {
  const object = `${target.kind}/${target.name}`;
  return kubectl(target, 'exec', '-it', object, `--container=${container}`, '--', 'sh');
}

/** Ports below this need root on the local machine. */
const FIRST_FREE_PORT = 1024;

/** The local port that a forward of this one would usually have: 8080 for 80. */
export function localPortFor(port: number): number {
  return port < FIRST_FREE_PORT ? 8000 + port : port;
}

export interface Command {
  title: string;
  command: string;
}

/** A forward of each TCP port of a pod, a workload or a Service. */
export function forwardCommands(target: CommandTarget, object: KubeObject): Command[] {
  const name = `${target.kind}/${target.name}`;
  return [...new Set(tcpPorts(object).map(({ port }) => port))].map((port) => ({
    title: `Forward port ${port}`,
    command: kubectl(target, 'port-forward', name, `${localPortFor(port)}:${port}`),
  }));
}

/** A shell in each container, and a forward of each TCP port. */
export function commandsFor(target: CommandTarget, object: KubeObject): Command[] {
  if (!['pods', 'services', ...KINDS_WITH_TEMPLATE].includes(target.kind)) return [];
  const shells = listAt(podSpecOf(object), 'containers')
    .map((container) => textAt(container, 'name'))
    .map((name) => ({ title: `Shell in ${name}`, command: execCommand(target, name) }));
  return [...shells, ...forwardCommands(target, object)];
}
