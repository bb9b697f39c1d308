import type { Script } from './script';

const ENVIRONMENT = 'export TERM=xterm-256color LANG="${LANG:-C.UTF-8}"';

/** The closing `exit` keeps this shell as the session's leader, with the id at the end of its command line. */
const BEST_SHELL = `for shell in bash ash "$1"; do command -v "$shell" >/dev/null && break; done
"$shell"
exit`;

export const POD_SHELL: Script = {
  name: 'fleetglass-shell',
  text: `${ENVIRONMENT}\n${BEST_SHELL}`,
};

export const NODE_SHELL: Script = {
  name: 'fleetglass-node-shell',
  text: `${ENVIRONMENT}
for shell in bash sh; do
  if chroot /host $shell -c : 2>/dev/null; then chroot /host $shell; exit; fi
done
echo 'The node has no shell, so this is that of the image. The node is at /host.'
${BEST_SHELL}`,
};

/** Waits `$1` seconds, and then `$2` more if there is a shell whose command line ends in `$3`. */
export const IDLE: Script = {
  name: 'fleetglass-idle',
  text: `trap 'exit 0' HUP TERM
has_shell() {
  for path in /proc/[0-9]*; do
    line= part=
    while read -r part || [ -n "$part" ]; do line=$part part=; done <$path/cmdline
    case $line in *"$1") return 0 ;; esac
  done
  return 1
}
sleep $1 & wait
has_shell "$3" 2>/dev/null || exit 0
sleep $2 & wait`,
};
