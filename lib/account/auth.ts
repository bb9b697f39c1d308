import type { Caller } from '@/lib/access/caller';
import type { Access } from '@/lib/access/signin/access';
import type { PersonalCredentials } from '@/lib/access/signin/personal-credentials';
import type { Team } from '@/lib/access/team';
import type { AuthMode, Viewer } from '@/lib/api/features/access';
/** How users sign in to this server. */
export interface Auth {
  mode: AuthMode;
  access: Access;
  /** These two are undefined with `--auth token`, where the one user is the operator. */
  team: Team | undefined;
  credentials: PersonalCredentials | undefined;
  viewerOf(caller: Caller): Viewer;
  /** A bearer token with which a program acts as this caller. */
  issueToken(caller: Caller): string;
}
