import { createHmac } from 'node:crypto';
import { OPERATOR, type Caller } from '@/lib/access/caller';
import { bearerOf, isSameSecret, SIGNED_OUT, type Access, type Exchange } from './access';
import { Cookie } from './cookie';

const COOKIE_MS = 30 * 24 * 3_600_000;

/** A single operator, who sends the token or the cookie that signing in with the token sets. */
export class TokenAccess implements Access {
  readonly advice =
    'Open the link that Fleetglass printed when it started, or send "Authorization: Bearer TOKEN".';
  private readonly cookie = new Cookie();
  /** The cookie is not the secret, because every server on this host name is sent it too. */
  private readonly session: string;

  constructor(private readonly token: string) {
    this.session = createHmac('sha256', token).update('fleetglass session').digest('base64url');
  }

  async identify(exchange: Exchange): Promise<Caller | undefined> {
    const bearer = bearerOf(exchange.header);
    const isRight =
      bearer === undefined
        ? isSameSecret(this.cookie.read(exchange), this.session)
        : isSameSecret(bearer, this.token);
    return isRight ? OPERATOR : undefined;
  }

  /** Returns whether the token was right. */
  signIn(exchange: Exchange, token: string): boolean {
    const isRight = isSameSecret(token.trim(), this.token);
    if (isRight) this.cookie.write(exchange, this.session, COOKIE_MS);
    return isRight;
  }

  async signOut(exchange: Exchange): Promise<string> {
    this.cookie.clear(exchange);
    return SIGNED_OUT;
  }
}
