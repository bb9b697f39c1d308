import { stringify } from 'yaml';

/**
 * YAML that reads back the same in kubectl, which speaks YAML 1.1, and in a YAML 1.2 reader:
 * strings such as `on` and `0644` are quoted, and a bigint keeps every digit.
 */
export function toYaml(value: unknown): string {
  return stringify(value, {
    compat: 'yaml-1.1',
    aliasDuplicateObjects: false,
    indentSeq: false,
    lineWidth: 0,
  });
}
