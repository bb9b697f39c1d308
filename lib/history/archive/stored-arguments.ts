import { valueAtSteps, type Step } from '@/lib/kube/diff/leaf-changes';
import { textAt } from '@/lib/kube/object';

interface Source {
  cluster: string;
  namespace: string;
  name: string;
}

/** A flag, an address, a quantity or a word in one case. */
const PLAIN = /^.{0,5}$|^-|[\s/:=.,]|^v?\d+[a-zA-Z]{0,2}$|^[a-z_-]+$|^[A-Z_-]+$/;

/** The name of a model, a class or a version, such as `Llama3Instruct` or `llama-3-8b`. */
const PRODUCT_NAME =
  /^(?:(?:[A-Z][a-z]{2,15}\d{0,2}){1,6}[A-Z][a-z]{2,15}|[a-zA-Z][a-z]{1,15}\d?(?:[-_](?:[a-zA-Z][a-z]{1,15}|v?\d{1,3}[a-zA-Z]?)){1,6})$/;

/** These take a password after a flag that format 1 did not know, such as `--requirepass` or `-p`. */
const TAKES_PASSWORD =
  /redis|valkey|keydb|dragonfly|sentinel|cache|mongo|sql|maria|cassandra|mosquitto|mqtt|rabbit|ldap|ssh|login|keytool/i;

const isArgumentList = (field: unknown): boolean => field === 'args' || field === 'command';

/**
 * Decides which arguments in stored entries may be passwords. An entry has only what changed, so
 * the flag before an argument is mostly unknown, and the argument is kept only if something else
 * shows it to be harmless.
 */
export class StoredArguments {
  private readonly harmless = new Set<string>();

  /** An argument that a whole object still has after its redaction follows no password's flag. */
  noteHarmless(source: Source, redacted: unknown): void {
    if (typeof redacted !== 'object' || redacted === null) return;
    for (const [field, value] of Object.entries(redacted)) {
      if (!isArgumentList(field) || !Array.isArray(value)) this.noteHarmless(source, value);
      else {
        const doubtful = value.map(String).filter((word) => !PLAIN.test(word));
        for (const word of doubtful) this.harmless.add(keyOf(source, word));
      }
    }
  }

  /** `changed` holds the values of one entry, each in its place. */
  mayBePassword(source: Source, changed: object, steps: Step[]): boolean {
    const [list, index] = steps.slice(-2);
    if (!isArgumentList(list) || typeof index !== 'number' || index === 0) return false;
    if (valueAtSteps(changed, [...steps.slice(0, -1), index - 1]) !== undefined) return false;
    const word = String(valueAtSteps(changed, steps));
    if (PLAIN.test(word) || this.harmless.has(keyOf(source, word))) return false;
    const container = valueAtSteps(changed, steps.slice(0, -2));
    const names = [source.name, textAt(container, 'name'), textAt(container, 'image')];
    return !PRODUCT_NAME.test(word) || names.some((name) => TAKES_PASSWORD.test(name));
  }
}

function keyOf({ cluster, namespace }: Source, word: string): string {
  return JSON.stringify([cluster, namespace, word]);
}
