import { ApiError } from '@/lib/api/errors';
import type { ClusterConfig, UserInfo } from '@/lib/sources/cluster-config';

/** Someone as their sign-in names them, before any cluster's prefixes. */
export interface User {
  name: string;
  groups: string[];
}

const LONGEST_NAME = 512;
const MOST_GROUPS = 500;

/** Kubernetes keeps these names for its own components, and some of them bypass RBAC. */
export function isReserved(name: string): boolean {
  return /^system:/i.test(name);
}

/** Throws for names that must not be passed to a cluster. */
export function userOf(name: string, groups: string[]): User {
  // A header's value is trimmed on its way, so it is the trimmed name that a cluster would see.
  const user = {
    name: name.trim(),
    groups: [...new Set(groups.map((group) => group.trim()))].filter(Boolean).sort(),
  };
  const problem = [user.name, ...user.groups].map(problemOf).find(Boolean);
  if (problem) throw new ApiError('forbidden', `This sign-in is refused: ${problem}.`);
  if (user.groups.length <= MOST_GROUPS) return user;
  throw new ApiError('forbidden', `This sign-in is over the limit of ${MOST_GROUPS} groups.`);
}

function problemOf(name: string): string | undefined {
  if (name === '') return 'it has no user name';
  if (name.length > LONGEST_NAME) return `a name is over the limit of ${LONGEST_NAME} characters`;
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return 'a name holds a control character';
  return isReserved(name)
    ? `"${name}" begins with "system:", which Kubernetes reserves`
    : undefined;
}

/** The user as one cluster knows them. */
export function userInfoIn({ prefixes }: ClusterConfig, { name, groups }: User): UserInfo {
  return {
    user: (prefixes?.user ?? '') + name,
    groups: groups.map((group) => (prefixes?.group ?? '') + group),
  };
}
