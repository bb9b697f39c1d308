import { posix } from 'node:path';
import type { PodContainer } from '@/lib/kube/containers';
import { listAt, textAt, type KubeObject } from '@/lib/kube/object';

/** What a simulated container holds. It follows from the pod, and cannot be changed. */
export class SimulatedContainer {
  readonly variables: Map<string, string>;
  /** The text of each file, by its path. */
  readonly files: Map<string, string>;

  constructor(
    readonly pod: KubeObject,
    readonly container: PodContainer,
  ) {
    const { name, namespace } = pod.metadata;
    const image = textAt(container.spec, 'image');
    const declared = listAt(container.spec, 'env').map((one): [string, string] => [
      textAt(one, 'name'),
      textAt(one, 'value'),
    ]);
    this.variables = new Map([['HOSTNAME', name], ['HOME', '/app'], ...declared]);
    this.files = new Map([
      ['/app/VERSION', `${image.split(':').at(-1)}\n`],
      ['/app/config.yaml', `service: ${container.name}\nlisten: 8080\nlogLevel: info\n`],
      ['/etc/hostname', `${name}\n`],
      ['/etc/os-release', 'NAME="A container of the Fleetglass demo"\n'],
      [
        '/etc/resolv.conf',
        `search ${namespace}.svc.cluster.local svc.cluster.local\noptions ndots:5\n`,
      ],
    ]);
  }

  /** The files below a folder, by their paths from it. It has none if it is no folder. */
  below(folder: string): Map<string, string> {
    const prefix = posix.join(folder, '/');
    const own = [...this.files].filter(([path]) => path.startsWith(prefix));
    return new Map(own.map(([path, text]) => [path.slice(prefix.length), text]));
  }

  /** A folder's entries. The text is undefined for those that are folders. */
  entriesOf(folder: string): Map<string, string | undefined> {
    const own = this.below(folder);
    return new Map(
      [...own.keys()].map((path) => path.split('/')[0]!).map((name) => [name, own.get(name)]),
    );
  }
}
