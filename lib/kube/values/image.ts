/** An image without its registry, since regions often pull the same one from their own. */
export interface Image {
  repository: string;
  /** The tag, with the digest if it has one. */
  version: string;
}

const REGISTRY = /^([^/]*[.:][^/]*|localhost)\//;

function withoutRegistry(image: string): string {
  return image.replace(REGISTRY, '').replace(/^library\//, '');
}

export function parseImage(image: string): Image {
  const [named = '', digest] = image.split('@');
  const path = withoutRegistry(named);
  const [repository = '', tag = digest ? '' : 'latest'] = path.split(':');
  return { repository, version: digest ? `${tag}@${digest}` : tag };
}

const DOCKER_HUB = /^((index\.|registry-1\.)?docker\.io)$/;

/** Empty where the image names none. */
function registryOf(image: string): string {
  const registry = REGISTRY.exec(image)?.[1] ?? '';
  return DOCKER_HUB.test(registry) ? 'docker.io' : registry;
}

/** An image without a tag or a digest is pulled as `latest`. */
export function withDefaultTag(image: string): string {
  // A digest has a colon too, and a registry's port comes before a slash.
  return image === '' || image.lastIndexOf(':') > image.lastIndexOf('/')
    ? image
    : `${image}:latest`;
}

/** The image as given and, if it is Docker Hub's, in its short and its long form. */
export function spellingsOf(image: string): string[] {
  const path = withoutRegistry(image);
  if ((registryOf(image) || 'docker.io') !== 'docker.io') return [image];
  return [image, path, `docker.io/${path.includes('/') ? '' : 'library/'}${path}`];
}

/** One spelling for all those of an image: with its tag, and for Docker Hub's the short one. */
export function usualSpelling(image: string): string {
  const [whole, short = whole!] = spellingsOf(withDefaultTag(image));
  return short;
}

/**
 * Returns a test for whether an image matches this reference. Parts that the reference omits match
 * anything.
 */
export function namedBy(reference: string): (image: string) => boolean {
  if (/^sha\d+:[\da-f]+$/.test(reference)) return (image) => image.includes(reference);
  const [named = '', digest] = reference.split('@');
  const { repository, version } = parseImage(named);
  const tag = /:[^/]*$/.test(named) ? version : undefined;
  const registry = registryOf(named);
  return (image) => {
    if (!image.includes(repository)) return false;
    const found = parseImage(image);
    const [foundTag, foundDigest] = found.version.split('@');
    if (found.repository !== repository) return false;
    if (registry && registry !== (registryOf(image) || 'docker.io')) return false;
    return digest ? (foundDigest?.startsWith(digest) ?? false) : !tag || tag === foundTag;
  };
}

const NAME_AND_TAG = /^([\w.-]+(?::\d+(?=\/))?(?:\/[\w.-]+)*)(?::([\w.*-]+))?(@\w+:\w+)?$/;
const USUAL_TAG =
  /\d|^(latest|stable|edge|nightly|main|master|dev|develop|canary|lts|current|alpine|slim|bookworm|bullseye|trixie|jammy|noble|debug|nonroot)\b/;

/** Whether `name:tag` is more likely an image than a key and its value. */
export function looksLikeImage(text: string): boolean {
  if (/^sha\d+:[\da-f]+$/i.test(text)) return true;
  const [, name, tag = '', digest] = NAME_AND_TAG.exec(text) ?? [];
  return name !== undefined && (name.includes('/') || digest !== undefined || USUAL_TAG.test(tag));
}

/** `1.2.0`, or with a digest `1.2.0@3f9a1c2`. */
export function shortVersion({ version }: Image): string {
  return version.replace(/@\w+:(\w{7})\w*$/, '@$1');
}

const VERSION = /^v?(\d+(?:\.\d+)+|\d{1,6})(-[\w.-]+)?$/;
const PRERELEASE = /^-(alpha|beta|rc|pre|(snapshot|dev|nightly|canary)(?![a-z]))/i;

/** A package's revision, which comes after the bare version. */
const REVISION = /^-r\d+$/;

/**
 * A commit hash: seven or more hex digits that are not a timestamp, or six that mix digits and
 * letters.
 */
const COMMIT = /^g?([0-9a-f]{7,}|(?=.*\d[a-f])[0-9a-f]{6})$/;
const TIME = /^(20\d\d(0[1-9]|1[0-2])[0-3]\d(\d\d){0,3}|1\d{9}(\d{3})?)$/;

const byNumber = new Intl.Collator('en', { numeric: true }).compare;

/** Positive if the first version is newer, and undefined if the two cannot be ordered. */
export function compareImageVersions(first: string, second: string): number | undefined {
  if (first === second) return 0;
  const [tag = '', otherTag = ''] = [first, second].map((version) => version.split('@')[0]);
  const [, one, oneSuffix = ''] = VERSION.exec(tag) ?? [];
  const [, other, otherSuffix = ''] = VERSION.exec(otherTag) ?? [];
  if (!one || !other) return compareByParts(tag, otherTag);
  if (one !== other) return byNumber(one, other) || undefined;
  const isEarly = PRERELEASE.test(oneSuffix);
  const isOtherEarly = PRERELEASE.test(otherSuffix);
  if (isEarly && isOtherEarly) return comparePrereleases(oneSuffix, otherSuffix);
  if (REVISION.test(oneSuffix + otherSuffix)) return oneSuffix ? 1 : -1;
  return Number(isOtherEarly) - Number(isEarly) || compareByParts(oneSuffix, otherSuffix);
}

/** Orders alpha before beta before rc. A snapshot cannot be ordered against them. */
function comparePrereleases(first: string, second: string): number | undefined {
  const areStages = [first, second].every((suffix) => /^-(alpha|beta|rc|pre)/.test(suffix));
  return areStages ? byNumber(first, second) || undefined : compareByParts(first, second);
}

/**
 * Compares by the first part that differs, if it differs only in its numbers, as `r9` and `r3` do.
 */
function compareByParts(first: string, second: string): number | undefined {
  const parts = first.split(/[-_.]/);
  const otherParts = second.split(/[-_.]/);
  const at = parts.findIndex((part, index) => part !== otherParts[index]);
  const one = parts[at] ?? '';
  const other = otherParts[at] ?? '';
  const shapeOf = (part: string): string | undefined => {
    if (TIME.test(part)) return `time of ${part.length} digits`;
    return COMMIT.test(part) ? undefined : part.replace(/\d+/g, '0');
  };
  const shape = shapeOf(one);
  return (shape !== undefined && shape === shapeOf(other) && byNumber(one, other)) || undefined;
}
