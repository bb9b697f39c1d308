import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from 'node:crypto';

const IV_BYTES = 12;
const TAG_BYTES = 16;

/**
 * Encrypts with AES-256-GCM. `context` is authenticated but not sent, so `decrypt` needs the same.
 */
export function encrypt(key: Buffer, text: string, context = ''): Buffer {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(context));
  const body = [cipher.update(text), cipher.final()];
  return Buffer.concat([iv, cipher.getAuthTag(), ...body]);
}

/** Throws for bytes that are forged or damaged. */
export function decrypt(key: Buffer, bytes: Buffer, context = ''): string {
  const iv = bytes.subarray(0, IV_BYTES);
  const decipher = createDecipheriv('aes-256-gcm', key, iv, { authTagLength: TAG_BYTES });
  decipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
  const body = decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES));
  decipher.final();
  return body.toString();
}

/**
 * Encrypts values with a key derived from the server's secret, so every replica can verify a
 * sign-in without a shared store. Each purpose has its own key. Users have this format in their
 * kubeconfigs, so it must not change.
 */
export class Seal<Value extends { expiresAt: number }> {
  private readonly key: Buffer;

  constructor(secret: string, purpose: string) {
    // Everyone who signs in holds sealed text, so guessing the secret from it must be slow.
    this.key = scryptSync(secret, `fleetglass ${purpose}`, 32);
  }

  close(value: Value): string {
    return encrypt(this.key, JSON.stringify(value)).toString('base64url');
  }

  /** Undefined for text that is forged, damaged or expired. */
  open(text = ''): Value | undefined {
    try {
      const value = JSON.parse(decrypt(this.key, Buffer.from(text, 'base64url'))) as Value;
      return value.expiresAt > Date.now() ? value : undefined;
    } catch {
      return undefined;
    }
  }
}
