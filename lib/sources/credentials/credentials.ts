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
  /** Reports that the server answered 401 to the credentials of this generation. */
  rejected(generation: number): void;
  /** Reports that the server accepted the credentials. */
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
