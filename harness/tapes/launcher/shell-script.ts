import { constants } from 'node:fs';
import { quote } from '../../wire/shell.ts';
import { PASSED_SIGNALS, SERVER_GONE } from './link.ts';

/** The FIFOs that the launcher makes, each named `PID.NAME`. Only the launcher itself opens `alive`. */
export const FIFOS = ['up', 'in', 'down', 'out', 'err', 'alive'] as const;

/** The FIFO to which each launcher writes its pid. */
export const LAUNCHES = 'launches';

/** A background job must not keep any FIFO open, or the other end would never see it close. */
const CLOSE_FIFOS = '3>&- 4>&- 5<&- 6>&- 7<&- 8<&- 9<&-';

const SIGNALS = PASSED_SIGNALS.map((name) => name.slice('SIG'.length));

/** Runs the same file with Node. Node takes longer to read extra certificates than to start, and none is needed. */
export const EXEC_NODE = `unset NODE_EXTRA_CA_CERTS; exec ${quote(process.execPath)} "$0" "$@"`;

/**
 * The launcher as a POSIX shell script, which starts several times faster than Node. It only moves bytes between
 * its stdio and the FIFOs in `folder`. `$codex_tape_executable` holds the number of the executable that sources it.
 * The programs are named by their paths, because a client may clear the environment.
 */
export function shellScript(folder: string, programs: { cat: string; mkfifo: string }): string {
  // Loading a locale takes a good part of the time in which these two start.
  const [cat, mkfifo] = [programs.cat, programs.mkfifo].map((path) => `LC_ALL=C ${quote(path)}`);
  // A signal to the whole process group is for the shell to pass on, and must not cut a stream short.
  const ignoreSignals = `trap '' ${SIGNALS.join(' ')}`;
  const copier = `{ ${ignoreSignals}; LC_ALL=C exec ${quote(programs.cat)}; }`;
  return String.raw`codex_tape_fifo=${quote(folder)}/$$
# The second line of this file has the stream's flags. A cat gives up on a stream that is set not to block.
codex_tape_blocks() {
  [ -r /proc/self/environ ] && { read -r _ <&9 && read -r _ codex_tape_flags <&9; } 9<"/proc/self/fdinfo/$1" &&
    [ $((codex_tape_flags & ${constants.O_NONBLOCK})) = 0 ]
}

# With such a stream, or in a sandbox that has no /proc or cannot write to the folder, Node does the job.
codex_tape_blocks 0 && codex_tape_blocks 1 && codex_tape_blocks 2 && ${mkfifo} ${FIFOS.map((name) => `"$codex_tape_fifo.${name}"`).join(' ')} 2>/dev/null ||
  { ${EXEC_NODE}; }
fifo=$codex_tape_fifo copy_in= copy_out= copy_err= watcher= merged=

gone() { echo ${quote(SERVER_GONE)} >&2; stop_input; exit 2; }

# The cat that copies stdin is asleep only when it has passed on all that the client has written.
flush() {
  tries=0
  while [ $((tries += 1)) -lt 2000 ] && read -r _ _ state _ <"/proc/$copy_in/stat"; do
    case $state in R | D) ;; *) break ;; esac
  done 2>/dev/null
}

tell() { flush; printf '%s\0' "$1" >&4; }

# The watcher stops the cat if this shell is killed, since the shell is the only writer of that FIFO.
start_input() {
  { ${copier} <&9 >&6 2>/dev/null ${CLOSE_FIFOS} & } 9<&0
  copy_in=$!
  exec 6>&- 9<"$fifo.alive"
  { ${ignoreSignals}; exec <&9 ${CLOSE_FIFOS}; read -r _; flush; kill -s KILL $copy_in; } >/dev/null 2>&1 &
  watcher=$!
}

# Most launches write nothing to stderr, so its cat starts only on demand.
start_errors() {
  ${copier} <&8 >&2 2>/dev/null ${CLOSE_FIFOS} &
  copy_err=$!
  exec 8<&-
}

stop_input() { kill -s KILL $watcher $copy_in; wait $watcher $copy_in; } 2>/dev/null

finish() { trap - ${SIGNALS.join(' ')}; [ -z "$watcher" ] || stop_input; wait $copy_out $copy_err; } 2>/dev/null

# Opening a FIFO for reading alone waits for a writer, so each is first opened for both.
exec 3<>"$fifo.out" 7<"$fifo.out" 3<>"$fifo.err" 8<"$fifo.err" 9<>"$fifo.down" 5<"$fifo.down"
exec 4<>"$fifo.up" 6<>"$fifo.in" 3<>${quote(`${folder}/${LAUNCHES}`)}
trap : PIPE
{ exec 3<>"$fifo.alive"; echo $$; } >${quote(`${folder}/${LAUNCHES}`)} 2>/dev/null || gone

[ /proc/self/fd/1 -ef /proc/self/fd/2 ] && merged=yes
{ pwd -P; printf '\0'; printf '%s\0' "$codex_tape_executable" "$merged" $# "$@"; } >&4
read -r order <&5
exec 9</proc/self/environ
{ [ "$order" != variables ] || ${cat} <&9; printf '\0'; } >&4

${copier} <&7 2>/dev/null ${CLOSE_FIFOS} &
copy_out=$!
exec 7<&-

${SIGNALS.map((name) => `trap 'signalled=yes; tell SIG${name}' ${name}`).join('\n')}
while :; do
  signalled=
  read -r order value <&5 || [ -n "$signalled" ] || gone
  case $order in
    input) start_input ;;
    errors) start_errors ;;
    flush) tell flushed ;;
    keep-stderr) copy_err= ;;
    exit) finish; exit "$value" ;;
    signal) finish; ulimit -c 0; kill -s "${'${value#SIG}'}" $$; exit 1 ;;
    abort) kill -s KILL $copy_out $copy_err 2>/dev/null; finish; exit "$value" ;;
  esac
done
`;
}
