import { chownSync, mkdtempSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { run } from '@/e2e/support/commands';
import { createCgroup, ownCgroupFolders } from './cgroups';
import { API_PORT, configureNode, IMAGE_ARCHIVE, INIT, NODE_NAME } from './configuration';
import { confine, type Confined, FIRST_ID } from './confinement';
import { makeFolder, writeFiles } from './files';
import { buildImages, IMAGES } from './images';
import { findNodePrograms } from './programs';
import { listenInside, type Relay, startRelay } from './relay';
import { whyNoNode } from './requirements';
import { completeRoot } from './root-filesystem';
import { startSweeper } from './sweeper';

/** A cluster of one node, whose kubelet and containerd run real pods. */
export interface RealNode {
  /** The path of a file with the admin's context, which is named `node`. */
  kubeconfig: string;
  /** The name of the Node object. */
  name: string;
  /** No other image can be pulled. */
  images: typeof IMAGES;
  /** The folder that is the node's `/`. The daemons' logs are in its `var/log`. */
  root: string;
  /** For a test that streams to kubectl, or gives it another kubeconfig. */
  kubectlPath: string;
  /** Runs kubectl as the admin and gives its output. Throws if it fails. */
  kubectl(args: string[], stdin?: string): Promise<string>;
  /** A listener on the loopback of the node's own network, where its API server can reach it. */
  listenInside(): Promise<Server>;
  /** Ends its processes and removes its files and its cgroup. It may be called again. */
  stop(): Promise<void>;
}

const START_TIMEOUT_MS = 180_000;
const POLL_MS = 500;

/** A node that is Ready takes no pods until a controller has removed its taint. */
async function waitUntilSchedulable({ kubectl }: RealNode, confined: Confined): Promise<void> {
  const format = '{.status.conditions[?(@.type=="Ready")].status} {.spec.taints}';
  const deadline = Date.now() + START_TIMEOUT_MS;
  for (;;) {
    const args = ['get', 'node', NODE_NAME, `--output=jsonpath=${format}`];
    const state = await kubectl(args).catch(String);
    if (state.trim() === 'True') return;
    const failure = confined.failure();
    if (failure !== undefined) throw new Error(`The node ended before it was ready:\n${failure}`);
    if (Date.now() > deadline) throw new Error(`The node did not become ready in time: ${state}`);
    await sleep(POLL_MS);
  }
}

/**
 * Starts a control plane, a kubelet and containerd as an unprivileged user, in namespaces of their
 * own. Nothing of it outlives this process. If the machine cannot host it, this throws with the
 * reason before it has changed anything.
 */
export async function startRealNode(): Promise<RealNode> {
  const reason = whyNoNode();
  if (reason) throw new Error(reason);
  const programs = await findNodePrograms();
  const pathOf = (name: string) => programs.find((path) => basename(path) === name)!;
  const { files, kubeconfigFor } = await configureNode();

  const folder = mkdtempSync(join(tmpdir(), 'fleetglass-node-'));
  const cgroup = ownCgroupFolders().map((parent) => join(parent, basename(folder)));
  const sweep = startSweeper(folder, cgroup);
  let confined: Confined | undefined;
  let relay: Relay | undefined;

  const kubeconfig = join(folder, 'kubeconfig');
  const kubectlFlags = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${join(folder, 'kubectl')}`];
  const env = { ...process.env, KUBERC: 'off' };
  const node: RealNode = {
    kubeconfig,
    name: NODE_NAME,
    images: IMAGES,
    root: join(folder, 'root'),
    kubectlPath: pathOf('kubectl'),
    kubectl: (args, stdin) => run(node.kubectlPath, [...kubectlFlags, ...args], { stdin, env }),
    listenInside: () => listenInside(confined!.pid),
    stop: async () => void (await Promise.all([relay?.stop(), sweep(), confined?.ended])),
  };

  try {
    const { root } = node;
    writeFiles(root, files);
    makeFolder(root, '/var/lib');
    await buildImages(pathOf('busybox'), join(folder, 'images'), join(root, IMAGE_ARCHIVE));
    await completeRoot(root, pathOf('busybox'), programs);
    chownSync(folder, FIRST_ID, FIRST_ID);

    createCgroup(cgroup, FIRST_ID);
    confined = await confine(root, cgroup, INIT);
    relay = await startRelay(confined.pid, API_PORT);
    writeFileSync(kubeconfig, kubeconfigFor(relay.port), { mode: 0o600 });
    await waitUntilSchedulable(node, confined);
    return node;
  } catch (error) {
    await node.stop();
    throw error;
  }
}
