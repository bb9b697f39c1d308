import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { inCheckout } from '@/e2e/support/checkout';
import type { KubeObject } from '@/lib/kube/object';
import { run } from '@/e2e/support/commands';
import type { Scratch } from '@/e2e/support/kubeconfigs';
import { findHelm } from '@/e2e/support/servers/programs';

export const CHART = inCheckout('deploy/helm/fleetglass');

export interface Helm {
  /** Runs Helm and returns its output. An image name is added to the values. */
  run(args: string[], values?: object): Promise<string>;
  /** The objects of a release called `fleetglass` in the namespace `fleet`, without a cluster. */
  render(values?: object): Promise<KubeObject[]>;
}

/** A Helm that sees none of the developer's clusters, plugins or settings. */
export async function startHelm(scratch: Scratch, kubeconfig?: string): Promise<Helm> {
  const program = await findHelm();
  const env = {
    HOME: join(scratch.folder, 'helm'),
    KUBECONFIG: kubeconfig ?? scratch.write('helm/no-clusters', ''),
  } as unknown as NodeJS.ProcessEnv;
  const helm: Helm['run'] = (args, values) => {
    if (!values) return run(program, args, { env });
    const stdin = JSON.stringify({ image: { repository: 'fleetglass' }, ...values });
    return run(program, [...args, '--values=-'], { env, stdin });
  };
  return {
    run: helm,
    async render(values = {}) {
      const text = await helm(['template', 'fleetglass', CHART, '--namespace=fleet'], values);
      return parseAllDocuments(text, { version: '1.1' }).map((document) => {
        if (document.errors[0]) throw document.errors[0];
        return document.toJS();
      });
    },
  };
}
