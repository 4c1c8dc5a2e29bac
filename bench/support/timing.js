import { spawnSync } from 'node:child_process';

/** Timed from inside the network namespace, so that making one is no part of any figure. */
const TIMED = 'start=$EPOCHREALTIME; "$@" 3>&-; status=$?; echo $start $EPOCHREALTIME >&3; exit $status';

/** `argv` with loopback as its only network. */
function loopbackOnly(argv) {
  return ['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--', ...argv];
}

/**
 * Runs `{ argv, cwd, env, expect }` and gives `{ ms, output }`. It throws unless the command exits 0 and its output
 * matches `expect`, since a tool that does something else than it was meant to gives a worthless time.
 */
export function timeOnce({ argv, cwd, env, expect = /(?:)/ }) {
  const [program, ...args] = loopbackOnly(['bash', '-c', TIMED, 'bench', ...argv]);
  const options = { cwd, env, encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'pipe', 'pipe'] };
  const { error, status, output: streams } = spawnSync(program, args, options);
  if (error) throw new Error(`The benchmarks need Linux with bubblewrap: ${error.message}`);
  const output = streams[1] + streams[2];
  if (status !== 0 || !expect.test(output)) {
    throw new Error(
      `${argv.join(' ')} should exit 0 and print ${expect}. It exited ${status}:\n${output.slice(-3000)}`,
    );
  }
  const [start, end] = streams[3].split(' ').map(Number);
  return { ms: (end - start) * 1000, output };
}

/** The median time of each command, taken in turns so that a busy machine slows all alike. `before` is not timed. */
export function inTurns(commands, { rounds = 15, warmUps = 2 } = {}) {
  const times = commands.map(() => []);
  for (let round = -warmUps; round < rounds; round++) {
    for (const [index, command] of commands.entries()) {
      command.before?.();
      const { ms } = timeOnce(command);
      if (round >= 0) times[index].push(ms);
    }
  }
  return times.map((taken) => taken.sort((one, other) => one - other)[taken.length >> 1]);
}

/** The most memory that any one of the command's processes held, in MB. Needs GNU time. */
export function peakMemory(command) {
  const { output } = timeOnce({ ...command, argv: ['/usr/bin/time', '-f', 'peak %M', ...command.argv] });
  return Number(/peak (\d+)\n$/.exec(output)[1]) / 1024;
}
