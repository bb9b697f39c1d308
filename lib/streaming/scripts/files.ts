import { LIMITS } from '@/lib/api/limits';
import type { Script } from './script';

/**
 * Prints three parts with a NUL between them: the folder, each entry's type and name, and what `stat`
 * says of them. A name can hold anything but a slash or a NUL, so a slash ends it.
 */
export const LIST: Script = {
  name: 'fleetglass-list',
  text: `folder=\${1:-.}
[ -e "$folder" ] || fail 44 "$folder does not exist."
[ -d "$folder" ] || fail 40 "$folder is not a folder."
[ -r "$folder" ] && cd "$folder" || fail 43 "The container's user may not read $folder."
printf '%s\\000' "$PWD"
set -- ./.[!.]* ./..?* ./*
count=0
for path; do
  if [ -d "$path" ]; then type=d; elif [ -f "$path" ]; then type=f; else type=o; fi
  if [ -L "$path" ]; then link=l; elif [ -e "$path" ]; then link=-; else continue; fi
  printf '%s%s/%s/' $type $link "\${path#./}"
  count=$((count + 1))
  [ $count -le ${LIMITS.folderEntries} ] || exit 0
done
printf '\\000'
stat -L -c '%s %Y %A %n/' "$@" 2>/dev/null
exit 0`,
};

/**
 * Prints a line that says what follows, and then the file's bytes or an archive of the folder. Its
 * last argument names it for a hang-up.
 */
export const DOWNLOAD: Script = {
  name: 'fleetglass-download',
  text: `[ -e "$1" ] || fail 44 "$1 does not exist."
[ -r "$1" ] || fail 43 "The container's user may not read $1."
if [ -d "$1" ]; then
  command -v tar >/dev/null || fail 40 'The image has no tar, so only single files can be downloaded.'
  cd "$1" && echo folder && tar cf - .
elif [ -f "$1" ]; then
  echo file && cat "$1"
else
  fail 40 "$1 is neither a file nor a folder."
fi
exit`,
};

/**
 * Writes beside the file and renames, so that a copy which is cut short leaves the old file whole. A
 * replaced file keeps its mode and, where that is allowed, its owner. A link is written through.
 * BusyBox's `head` copies byte by byte, so `dd` takes the whole blocks if it can wait for full ones.
 */
export const UPLOAD: Script = {
  name: 'fleetglass-upload',
  text: `file=$1 size=$2 overwrite=$3 mode=
refuse_existing() {
  [ ! -d "$file" ] || fail 40 "$file is a folder."
  [ $overwrite = true ] || { [ ! -e "$file" ] && [ ! -L "$file" ]; } || fail 49 "$file exists."
  [ ! -e "$file" ] || [ -f "$file" ] || fail 40 "$file is not a regular file."
}
[ -d "\${file%/*}/" ] || fail 44 "The folder \${file%/*} does not exist."
refuse_existing
[ ! -L "$1" ] || file=$(readlink -f "$1") || fail 40 "$1 is a link that cannot be followed."
part=\${file%/*}/.fleetglass-$4
trap 'rm -f "$part"' EXIT
trap 'exit 1' HUP TERM PIPE
true 2>/dev/null >"$part" || fail 43 "\${file%/*}/ is read-only, or the container's user may not write there."
if [ -e "$file" ]; then
  chown "$(stat -L -c %u:%g "$file")" "$part" 2>/dev/null
  mode=$(stat -L -c %a "$file") && chmod $mode "$part" && chmod u+w "$part" || exit 1
fi
echo accepted
blocks=$((size / 65536))
dd count=0 iflag=fullblock status=none </dev/null 2>/dev/null || blocks=0
rest=$((size - blocks * 65536))
[ $blocks = 0 ] || dd bs=65536 count=$blocks iflag=fullblock status=none >"$part" || exit 1
[ $rest = 0 ] || head -c $rest >>"$part" || exit 1
set -- $(ls -ln "$part")
[ "$5" = $size ] || fail 40 'The upload was cut short, so nothing was changed.'
[ -z "$mode" ] || chmod $mode "$part" || exit 1
refuse_existing
mv -f "$part" "$file"`,
};
