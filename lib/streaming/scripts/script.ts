/** A POSIX shell script of our own. Whatever a user gave reaches it only as an argument. */
export interface Script {
  /** Its `$0`, by which it shows in `ps`. */
  name: string;
  text: string;
}

/** What a shell prints before the script, which proves that there is a shell. */
export const SHELL_STARTED = 'started';

/** A script ends with `fail STATUS MESSAGE`. The status is an HTTP status without its 0. */
export const PROLOGUE = `echo ${SHELL_STARTED}; fail() { printf '%s\\n' "$2" >&2; exit "$1"; }`;

/** Goes before a user's script. With a trap the shell stays as the session's leader, and does not become the script's last program. */
export const COMMAND_PROLOGUE = 'trap : EXIT; shift; ';
