import { inflateRawSync } from 'node:zlib';
import { contentIn, fieldsOf, integerIn, type WireField } from '@/lib/sources/protobuf';

export interface DescribedField {
  name: string;
  number: number;
  /** A scalar's name, or a message's full one. */
  type: string;
  isRepeated: boolean;
  /** True if the Go field is a value rather than a pointer. */
  isValue: boolean;
}

/** How Go's protobuf generator begins each descriptor that it embeds. */
const GZIP_HEADER = Buffer.from('1f8b08000000000002ff', 'hex');

/** Field numbers of descriptor.proto, and of gogoproto's option. */
const FILE = { package: 2, messages: 4 };
const MESSAGE = { name: 1, fields: 2, nested: 3 };
const FIELD = { name: 1, number: 3, label: 4, type: 5, typeName: 6, options: 8 };
const NULLABLE = 65001;
const REPEATED = 3;
const SCALARS: Record<number, string> = {
  3: 'int64',
  5: 'int32',
  8: 'bool',
  9: 'string',
  12: 'bytes',
};

const allIn = (fields: WireField[], number: number): WireField[][] =>
  fields.filter((field) => field.number === number).map(({ content }) => fieldsOf(content!));

function describeField(field: WireField[]): DescribedField {
  const options = fieldsOf(contentIn(field, FIELD.options));
  const type = Number(integerIn(field, FIELD.type));
  return {
    name: contentIn(field, FIELD.name).toString(),
    number: Number(integerIn(field, FIELD.number)),
    type: SCALARS[type] ?? (contentIn(field, FIELD.typeName).toString().slice(1) || `#${type}`),
    isRepeated: integerIn(field, FIELD.label) === REPEATED,
    isValue: options.some(({ number, integer }) => number === NULLABLE && integer === 0),
  };
}

function descriptorAt(binary: Buffer, offset: number): WireField[] {
  try {
    return fieldsOf(inflateRawSync(binary.subarray(offset + GZIP_HEADER.length)));
  } catch {
    return [];
  }
}

/** Every protobuf message that a Go program describes, by its full name. */
export function messagesIn(binary: Buffer): Map<string, DescribedField[]> {
  const messages = new Map<string, DescribedField[]>();
  const add = (scope: string, message: WireField[]): void => {
    const name = `${scope}.${contentIn(message, MESSAGE.name)}`;
    messages.set(name, allIn(message, MESSAGE.fields).map(describeField));
    for (const nested of allIn(message, MESSAGE.nested)) add(name, nested);
  };
  for (let at = binary.indexOf(GZIP_HEADER); at >= 0; at = binary.indexOf(GZIP_HEADER, at + 1)) {
    const file = descriptorAt(binary, at);
    const scope = contentIn(file, FILE.package).toString();
    if (scope.startsWith('k8s.io.')) allIn(file, FILE.messages).forEach((one) => add(scope, one));
  }
  return messages;
}

export interface StructTag {
  jsonName: string;
  /** Such as `,omitempty`. */
  options: string;
  number: number;
  protobufName: string;
}

const TAG = /json:"(\w+)([\w,]*)"(?: \w+:"[^"]*")* protobuf:"\w+,(\d+)(?:[\w,]*name=(\w+))?/g;

/** A Go program's struct tags. One does not say which struct it belongs to. */
export function tagsIn(binary: Buffer): StructTag[] {
  return [...binary.toString('latin1').matchAll(TAG)].map(
    ([, jsonName = '', options = '', number, protobufName = '']) => {
      return { jsonName, options, number: Number(number), protobufName };
    },
  );
}
