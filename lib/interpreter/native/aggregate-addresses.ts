import { statusesOf, type Aggregate } from './aggregate';
import { omitEmpty, type Field, type Fields } from './field';
import { isLoadBalancer } from './health';

/** Each member's address once, with the union of its ports, in an order that does not flap. */
export const aggregateAddresses: Aggregate = (_, items) => {
  const entries = statusesOf(items).flatMap((status) =>
    status.at('loadBalancer', 'ingress').items(),
  );
  const ingress = sortedGroups(entries, addressKey).map((same): Fields =>
    omitEmpty({ ...same[0].record(), ports: portsOf(same) }),
  );
  return { loadBalancer: omitEmpty({ ingress }) };
};

export const aggregateService: Aggregate = (service, items) =>
  isLoadBalancer(service) ? aggregateAddresses(service, items) : undefined;

function portsOf(addresses: Field[]): unknown[] {
  const ports = addresses.flatMap((address) => address.at('ports').items());
  return sortedGroups(ports, portKey).map(([port]) => port.value);
}

/** Addresses with a host name come first. */
function addressKey(address: Field): string[] {
  const parts = ['hostname', 'ip', 'ipMode'].map((key) => address.at(key).text());
  return [parts[0] ? 'named' : 'unnamed', ...parts];
}

function portKey(port: Field): string[] {
  const number = String(port.at('port').integer()).padStart(5, '0');
  return [number, port.at('protocol').text(), port.at('error').text()];
}

function sortedGroups(fields: Field[], keyOf: (field: Field) => string[]): [Field, ...Field[]][] {
  const groups = new Map<string, [Field, ...Field[]]>();
  for (const field of fields) {
    const key = keyOf(field).join('\0');
    const group = groups.get(key);
    if (group) group.push(field);
    else groups.set(key, [field]);
  }
  return [...groups].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, group]) => group);
}
