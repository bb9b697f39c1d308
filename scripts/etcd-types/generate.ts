import { writeFileSync } from 'node:fs';
import { findPrograms } from '@/e2e/support/servers/programs';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';
import { deriveTable } from './derive';

// Writes the table by which etcd's values are decoded, from the kube-apiserver that the tests use.
const TARGET = new URL('../../lib/sources/etcd/decoding/built-in-types.json', import.meta.url);

const programs = await findPrograms(['kube-apiserver']);
const fleet = await startRealFleet({ clusters: ['types'] });
const { kubernetes, kinds, messages } = await deriveTable(
  programs['kube-apiserver'],
  fleet.cluster('types'),
).finally(() => fleet.stop());

// One line for each, so that a newer Kubernetes gives a legible diff.
const kindLines = kinds.map((kind) => JSON.stringify(kind));
const messageLines = Object.entries(messages).map(
  ([name, fields]) => `"${name}": ${JSON.stringify(fields)}`,
);
writeFileSync(
  TARGET,
  `{"kubernetes": "${kubernetes}",\n"kinds": [\n${kindLines.join(',\n')}\n],\n` +
    `"messages": {\n${messageLines.join(',\n')}\n}}\n`,
);
console.log(`Kubernetes ${kubernetes}: ${kinds.length} kinds, ${messageLines.length} messages.`);
