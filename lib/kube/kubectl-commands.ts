import { listAt, textAt, valueAt, type KubeObject } from './object';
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

/** Ports below this need root on the local machine, so 80 is offered as 8080. */
const FIRST_FREE_PORT = 1024;

function portForwardCommand(target: CommandTarget, port: number): string {
  const local = port < FIRST_FREE_PORT ? 8000 + port : port;
  return kubectl(target, 'port-forward', `${target.kind}/${target.name}`, `${local}:${port}`);
}

/** Where each kind that kubectl can reach a pod through keeps its containers or ports. */
const SPEC_PATHS: Record<string, string[]> = {
  pods: ['spec'],
  services: ['spec'],
  ...Object.fromEntries(KINDS_WITH_TEMPLATE.map((kind) => [kind, ['spec', 'template', 'spec']])),
};

/** A shell in each container, and a forward of each TCP port. */
export function commandsFor(
  target: CommandTarget,
  object: KubeObject,
): { title: string; command: string }[] {
  if (!Object.hasOwn(SPEC_PATHS, target.kind)) return [];
  const spec = valueAt(object, ...SPEC_PATHS[target.kind]!);
  const containers = listAt(spec, 'containers');
  const ports = [spec, ...containers]
    .flatMap((holder) => listAt(holder, 'ports'))
    .filter((port) => ['', 'TCP'].includes(textAt(port, 'protocol')))
    .map((port) => Number(valueAt(port, 'containerPort') ?? valueAt(port, 'port')));
  return [
    ...containers
      .map((container) => textAt(container, 'name'))
      .map((name) => ({
        title: `Shell in ${name}`,
        command: execCommand(target, name),
      })),
    ...[...new Set(ports)].map((port) => ({
      title: `Forward port ${port}`,
      command: portForwardCommand(target, port),
    })),
  ];
}
