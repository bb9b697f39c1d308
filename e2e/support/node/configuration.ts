import { randomUUID } from 'node:crypto';
import { createCa, generateKey } from '@/e2e/support/certificates';
import { base64, kubeconfigOf } from '@/e2e/support/kubeconfigs';
import { IMAGES } from './images';
import { PROGRAM_FOLDER } from './root-filesystem';

export const NODE_NAME = 'node-1';

/** These exist only in the node's network namespace. */
export const API_PORT = 6443;
const NODE_ADDRESS = '10.99.0.1';
const ETCD_URL = 'http://127.0.0.1:2379';

/** Paths in the node. */
export const INIT = '/etc/init.sh';
export const IMAGE_ARCHIVE = '/var/lib/images.tar';
const CONFIG = '/etc/kubernetes';

const CONTROLLERS = [
  'deployment',
  'replicaset',
  'statefulset',
  'daemonset',
  'job',
  'cronjob',
  'garbagecollector',
  'namespace',
  'nodelifecycle',
  'disruption',
];

const API_SERVER_FLAGS = [
  `--etcd-servers=${ETCD_URL}`,
  '--bind-address=127.0.0.1',
  `--secure-port=${API_PORT}`,
  `--advertise-address=${NODE_ADDRESS}`,
  `--tls-cert-file=${CONFIG}/cert.pem`,
  `--tls-private-key-file=${CONFIG}/key.pem`,
  `--token-auth-file=${CONFIG}/tokens.csv`,
  '--authorization-mode=RBAC',
  `--service-account-key-file=${CONFIG}/accounts.pem`,
  `--service-account-signing-key-file=${CONFIG}/accounts.pem`,
  '--service-account-issuer=https://localhost',
  '--service-cluster-ip-range=127.96.0.0/16',
  '--kubelet-preferred-address-types=InternalIP',
  '--endpoint-reconciler-type=none',
  '--disable-admission-plugins=ServiceAccount',
  '--allow-privileged',
].join(' ');

const KUBECONFIG_FLAG = `--kubeconfig=${CONFIG}/kubeconfig`;
const CONTROLLER_FLAGS = `${KUBECONFIG_FLAG} --leader-elect=false --secure-port=0`;

/** The node's process 1. When one of its daemons ends, it prints that daemon's log and ends too. */
const INIT_SCRIPT = `
set -e
hostname ${NODE_NAME}
ip link set lo up
ip address add ${NODE_ADDRESS}/32 dev lo

trap 'exit 1' USR1
daemon() {
  {
    "$@" >"/var/log/$1.log" 2>&1 || true
    echo "$1 has ended:"
    tail -n 15 "/var/log/$1.log"
    kill -USR1 1
  } >&2 &
}
retry() {
  until "$@" >"/var/log/$1.log" 2>&1; do sleep 0.3; done
}

daemon etcd --data-dir=/var/lib/etcd --unsafe-no-fsync \\
  --listen-client-urls=${ETCD_URL} --advertise-client-urls=${ETCD_URL}
daemon kube-apiserver ${API_SERVER_FLAGS}
daemon containerd
retry ctr --namespace=k8s.io images import ${IMAGE_ARCHIVE}
retry kubectl ${KUBECONFIG_FLAG} get --raw=/readyz
daemon kube-scheduler ${CONTROLLER_FLAGS}
daemon kube-controller-manager ${CONTROLLER_FLAGS} --controllers=${CONTROLLERS.join(',')}
daemon kubelet ${KUBECONFIG_FLAG} --config=${CONFIG}/kubelet.json --node-ip=${NODE_ADDRESS}
wait
`;

const CONTAINERD = `
version = 2
disabled_plugins = ["io.containerd.snapshotter.v1.aufs"]

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${IMAGES.busybox}"
# Both of these need privileges on the machine.
disable_apparmor = true
restrict_oom_score_adj = true

[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "${PROGRAM_FOLDER}"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
# An unprivileged user may have 200 keys, and each container would take one.
options = { NoNewKeyring = true }
`;

/** It reports an address and makes no interface, so a pod can reach only itself. */
const POD_NETWORK = {
  cniVersion: '0.3.1',
  name: 'pods',
  type: 'static',
  ipam: { addresses: [{ address: '127.0.0.1/8' }] },
};

const KUBELET = {
  apiVersion: 'kubelet.config.k8s.io/v1beta1',
  kind: 'KubeletConfiguration',
  featureGates: { KubeletInUserNamespace: true },
  // Its port can be reached only from within the node.
  authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
  authorization: { mode: 'AlwaysAllow' },
  maxPods: 150,
  makeIPTablesUtilChains: false,
  resolvConf: '',
  // Nothing answers there, but without it every pod gets a warning.
  clusterDNS: ['127.0.0.1'],
  // The machine's swap, memory and disk must not stop the kubelet or cost it pods and images.
  failSwapOn: false,
  evictionHard: { 'memory.available': '1Mi' },
  imageGCHighThresholdPercent: 100,
};

export interface Configuration {
  /** By their paths in the node. */
  files: Record<string, string>;
  /** The admin's kubeconfig, for an API server on this loopback port. */
  kubeconfigFor(port: number): string;
}

export async function configureNode(): Promise<Configuration> {
  const ca = await createCa();
  const serving = await ca.issueServer(['127.0.0.1']);
  const token = randomUUID();
  const kubeconfigFor = (port: number) => {
    const server = `https://127.0.0.1:${port}`;
    const cluster = { server, 'certificate-authority-data': base64(ca.cert) };
    return `${kubeconfigOf({ node: { cluster, user: { token } } })}current-context: node\n`;
  };
  const files = {
    [INIT]: INIT_SCRIPT,
    '/etc/passwd': 'root:x:0:0:root:/root:/bin/sh\n',
    '/etc/group': 'root:x:0:\n',
    '/etc/hosts': `127.0.0.1 localhost\n${NODE_ADDRESS} ${NODE_NAME}\n`,
    '/etc/hostname': `${NODE_NAME}\n`,
    '/etc/resolv.conf': '',
    '/etc/os-release': 'PRETTY_NAME="Fleetglass test node"\n',
    '/etc/machine-id': `${randomUUID().replaceAll('-', '')}\n`,
    '/etc/containerd/config.toml': CONTAINERD,
    '/etc/cni/net.d/pods.conf': JSON.stringify(POD_NETWORK),
    [`${CONFIG}/kubelet.json`]: JSON.stringify(KUBELET),
    [`${CONFIG}/kubeconfig`]: kubeconfigFor(API_PORT),
    [`${CONFIG}/cert.pem`]: serving.cert,
    [`${CONFIG}/key.pem`]: serving.key,
    [`${CONFIG}/accounts.pem`]: generateKey(),
    [`${CONFIG}/tokens.csv`]: `${token},admin,admin,system:masters\n`,
  };
  return { files, kubeconfigFor };
}
