import { parseCookie, stringifySetCookie } from 'cookie';
import type { Exchange } from './access';

/** A browser keeps 4,096 bytes of one cookie, its name included. */
const PIECE = 3800;

/** A value that is split over as many cookies as its length requires. */
export class Cookie {
  constructor(private readonly suffix = '') {}

  read(exchange: Exchange): string | undefined {
    return this.piecesIn(exchange).join('') || undefined;
  }

  write(exchange: Exchange, value: string, lifeMs: number): void {
    const count = Math.max(Math.ceil(value.length / PIECE), this.piecesIn(exchange).length);
    const cookies = Array.from({ length: count }, (_, index) => {
      const piece = value.slice(index * PIECE, (index + 1) * PIECE);
      return stringifySetCookie({
        name: this.nameOf(exchange, index),
        value: piece,
        path: '/',
        maxAge: piece ? Math.ceil(lifeMs / 1000) : 0,
        httpOnly: true,
        secure: exchange.site.protocol === 'https:',
        // Lax rather than Strict, so that a link pasted into a chat opens signed in.
        sameSite: 'lax',
      });
    });
    exchange.setCookies(cookies);
  }

  clear(exchange: Exchange): void {
    this.write(exchange, '', 0);
  }

  private piecesIn(exchange: Exchange): string[] {
    const sent = parseCookie(exchange.header('cookie') ?? '');
    const pieces: string[] = [];
    for (;;) {
      const piece = sent[this.nameOf(exchange, pieces.length)];
      if (!piece) return pieces;
      pieces.push(piece);
    }
  }

  /** Browsers share cookies between ports, so two instances need two names. */
  private nameOf({ site }: Exchange, index: number): string {
    return `fleetglass${site.port}${this.suffix}${index > 0 ? `.${index}` : ''}`;
  }
}
