import type { Node, TableConstructorExpression } from 'luaparse';
import { parseScript, type Located } from './syntax';

/** The chunk is called with its globals and with the two helpers of the prelude. */
const HEADER = 'local _ENV, __text, __ordered = ...;';

/**
 * The script as Lua 5.4 that behaves as it would in gopher-lua, with every line where it was.
 *
 * - Every number is a float there, so literals and lengths become floats and cannot wrap or divide as integers.
 * - A whole number prints without `.0`, so operands of `..` go through a formatter.
 * - `pairs` follows the order of insertion, so tables record it, if the script uses `pairs` at all.
 */
export function rewrite(source: string): string {
  const { text, nodes } = parseScript(source);
  const before = new Map<number, string>();
  const after = new Map<number, string>();
  const replaced = new Map<number, { end: number; text: string }>();
  // Inner nodes come first, so each wrapper goes outside those that are there already.
  const wrap = (node: Node, opening: string, closing: string): void => {
    const [start, end] = (node as Located).range;
    before.set(start, opening + (before.get(start) ?? ''));
    after.set(end, (after.get(end) ?? '') + closing);
  };
  const usesPairs = nodes.some((node) => node.type === 'Identifier' && node.name === 'pairs');

  for (const node of nodes) {
    if (node.type === 'NumericLiteral') {
      replaced.set(node.range[0], { end: node.range[1], text: floatLiteral(node.value) });
    } else if (isConcatenation(node)) {
      for (const operand of [node.left, node.right]) {
        const isText = operand.type === 'StringLiteral' || isConcatenation(operand);
        if (!isText) wrap(operand, ' __text(', ')');
      }
    } else if (node.type === 'UnaryExpression' && node.operator === '#') {
      wrap(node, '(', '+0.0)');
    } else if (usesPairs && node.type === 'TableConstructorExpression') {
      wrap(node, ' __ordered(', `,{${literalKeys(node).join(',')}})`);
    } else if (usesPairs && node.type === 'TableCallExpression') {
      wrap(node.arguments, '(', ')');
    }
  }

  const places = new Set([...before.keys(), ...after.keys(), ...replaced.keys()]);
  let result = HEADER;
  let copied = 0;
  for (const place of [...places].sort((left, right) => left - right)) {
    const replacement = replaced.get(place);
    result += text.slice(copied, place) + (after.get(place) ?? '') + (before.get(place) ?? '');
    result += replacement?.text ?? '';
    copied = replacement?.end ?? place;
  }
  return result + text.slice(copied);
}

function isConcatenation(node: Node): node is Extract<Node, { type: 'BinaryExpression' }> {
  return node.type === 'BinaryExpression' && node.operator === '..';
}

function floatLiteral(value: number): string {
  return ` ${Number.isFinite(value) ? value.toExponential() : '1e999'} `;
}

function literalKeys({ fields }: TableConstructorExpression): string[] {
  return fields.flatMap((field) => {
    if (field.type === 'TableKeyString') return [`"${field.key.name}"`];
    if (field.type !== 'TableKey' || field.key.type !== 'StringLiteral') return [];
    // Repeating a key that spans lines would move the lines after it.
    return /[\r\n]/.test(field.key.raw) ? [] : [field.key.raw];
  });
}
