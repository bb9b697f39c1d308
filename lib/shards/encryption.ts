import { randomBytes } from 'node:crypto';
import { decrypt, encrypt, Seal } from '@/lib/access/signin/seal';

/** How long a call may be on its way, and so how far the replicas' clocks may differ. */
const CALL_LIFE_MS = 120_000;

/** What the header of a call holds. Only a replica with the same token can make or read it. */
interface Ticket {
  name: string;
  /** It encrypts this call's body and its answer, and nothing else. */
  key: string;
  expiresAt: number;
}

/** The messages of one call, in order. One that is changed, repeated or left out does not open. */
export class CallCipher {
  private count = 0;

  constructor(private readonly key: Buffer) {}

  close(text: string): Buffer {
    return encrypt(this.key, text, `${this.count++}`);
  }

  /** Throws unless it is the next message of the other side. */
  open(bytes: Buffer): string {
    return decrypt(this.key, bytes, `${this.count++}`);
  }
}

/**
 * Authenticates and encrypts calls between replicas with the token that they share. It is done
 * within HTTP, so it needs no certificates and passes through whatever proxy or mesh lies between.
 */
export class PeerEncryption {
  private readonly seal: Seal<Ticket>;
  /** The keys of the calls that were taken, oldest first, each until its ticket expires. */
  private readonly used = new Map<string, number>();

  constructor(token: string) {
    this.seal = new Seal(token, 'peer');
  }

  begin(name: string): { ticket: string; cipher: CallCipher } {
    const key = randomBytes(32);
    const expiresAt = Date.now() + CALL_LIFE_MS;
    const ticket = this.seal.close({ name, key: key.toString('base64'), expiresAt });
    return { ticket, cipher: new CallCipher(key) };
  }

  /** Undefined for a ticket that is forged, expired, for other work, or used before. */
  accept(name: string, text: string | undefined): CallCipher | undefined {
    const ticket = this.seal.open(text);
    if (ticket?.name !== name || this.used.has(ticket.key)) return undefined;
    for (const [key, expiresAt] of this.used) {
      if (expiresAt > Date.now()) break;
      this.used.delete(key);
    }
    this.used.set(ticket.key, ticket.expiresAt);
    return new CallCipher(Buffer.from(ticket.key, 'base64'));
  }
}
