import type { Script } from './script';

/**
 * A container runtime makes each exec the leader of a session, and leaves it running after a hang-up.
 * This script reads what to end, and waits for another line or for the end of its input. It then does
 * what a terminal does: SIGHUP goes to the session. Whatever is left two seconds later, and has not
 * been detached as by `nohup`, is killed. It succeeds if it found each session.
 *
 * It keeps its standard error open, because containerd ends a process's input with either output.
 */
export const HANG_UP: Script = {
  name: 'fleetglass-hang-up',
  text: `exec 3>&2 2>/dev/null
read -r oldest endings
read -r _
inspect() {
  read -r stat <"$1/stat" || return
  set -- \${stat##*) }
  session=$4 started=\${20}
  [ "$1" != Z ]
}
find_leader() {
  set +f; all=$(echo /proc/[0-9]*); set -f
  leader=
  for path in $all; do
    inspect $path && [ $path = /proc/$session ] || continue
    [ $oldest = any ] || { [ $session != 1 ] && [ $((now - started)) -le $((oldest * 100)) ]; } || continue
    line= part=
    while read -r part || [ -n "$part" ]; do
      for word in $part; do line=$line$word; done
      part=
    done <$path/cmdline
    case $line in *"$1") [ -z "$leader" ] || return 1; leader=$session ;; esac
  done
  [ -n "$leader" ]
}
end_session() {
  members= attached=
  for path in $all; do
    inspect $path && [ $session = $leader ] || continue
    members="$members \${path#/proc/}"
    for fd in 0 1 2; do
      [ $path/fd/$fd -ef /dev/null ] || [ ! $path/fd/$fd -ef /proc/$leader/fd/$fd ] && continue
      attached="$attached \${path#/proc/}"
    done
  done
  kill -HUP $members
  kill -CONT $members
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    left=
    for pid in $attached; do inspect /proc/$pid && left="$left $pid"; done
    [ -n "$left" ] || return 0
    sleep 0.2
  done
  kill -KILL $left
}
set -f
inspect /proc/$$
now=$started status=0
for ending in $endings; do
  if find_leader "$ending" || { sleep 1; find_leader "$ending"; }; then end_session; else status=1; fi
done
exit $status`,
};
