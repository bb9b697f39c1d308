/** An image without its registry, since regions often pull the same one from their own. */
export interface Image {
  repository: string;
  /** The tag, with the digest if it has one. */
  version: string;
}

export function parseImage(image: string): Image {
  const [named = '', digest] = image.split('@');
  const path = named.replace(/^([^/]*[.:][^/]*|localhost)\//, '').replace(/^library\//, '');
  const [repository = '', tag = digest ? '' : 'latest'] = path.split(':');
  return { repository, version: digest ? `${tag}@${digest}` : tag };
}

/** `1.2.0`, or with a digest `1.2.0@3f9a1c2`. */
export function shortVersion({ version }: Image): string {
  return version.replace(/@\w+:(\w{7})\w*$/, '@$1');
}

const VERSION = /^v?(\d+(?:\.\d+)+|\d{1,6})(-[\w.-]+)?$/;
const PRERELEASE = /^-(alpha|beta|rc|pre)/;

/** Seven hexadecimal digits or more may be a commit, unless they read as a date or a Unix time. */
const COMMIT = /^g?[0-9a-f]{7,}$/;
const TIME = /^(20\d\d(0[1-9]|1[0-2])[0-3]\d(\d\d){0,3}|1\d{9}(\d{3})?)$/;

const byNumber = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });

/** Positive if the first is the later, and undefined if the two have no order. */
export function compareImageVersions(first: string, second: string): number | undefined {
  if (first === second) return 0;
  const [tag = '', otherTag = ''] = [first, second].map((version) => version.split('@')[0]);
  const [, one, oneSuffix = ''] = VERSION.exec(tag) ?? [];
  const [, other, otherSuffix = ''] = VERSION.exec(otherTag) ?? [];
  if (!one || !other) return compareByParts(tag, otherTag);
  if (one !== other) return byNumber(one, other) || undefined;
  const [isEarly, isOtherEarly] = [PRERELEASE.test(oneSuffix), PRERELEASE.test(otherSuffix)];
  if (isEarly && isOtherEarly) return byNumber(oneSuffix, otherSuffix) || undefined;
  return Number(isOtherEarly) - Number(isEarly) || compareByParts(oneSuffix, otherSuffix);
}

/** The first part that differs decides, if it does so in its numbers alone, as `r9` and `r3` do. */
function compareByParts(first: string, second: string): number | undefined {
  const [parts, otherParts] = [first.split(/[-_.]/), second.split(/[-_.]/)];
  const at = parts.findIndex((part, index) => part !== otherParts[index]);
  const [one = '', other = ''] = [parts[at], otherParts[at]];
  const shapeOf = (part: string): string | undefined => {
    if (TIME.test(part)) return `time of ${part.length} digits`;
    return COMMIT.test(part) ? undefined : part.replace(/\d+/g, '0');
  };
  const shape = shapeOf(one);
  return (shape !== undefined && shape === shapeOf(other) && byNumber(one, other)) || undefined;
}
