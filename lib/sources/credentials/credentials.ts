/** What one request carries. Plain data, so that it can cross threads. */
export interface Credentials {
  headers: Record<string, string | string[]>;
  certificate?: string;
  key?: string;
  /** Rises with each renewal, so that a late 401 does not discard newer credentials. */
  generation: number;
}

export interface CredentialProvider {
  get(): Promise<Credentials>;
  /** The server answered 401 to these. */
  rejected(generation: number): void;
  /** The server took them. */
  accepted(): void;
}

/** What a plugin or an identity provider hands out. */
export interface Grant {
  token?: string;
  certificate?: string;
  key?: string;
  /** Milliseconds since the epoch. Without it the grant lasts until it is rejected. */
  expiresAt?: number;
}
