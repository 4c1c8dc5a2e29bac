import { spawnSync } from 'node:child_process';
import { readFileSync, writeSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

const [address, name = ''] = process.argv.slice(2);
const socket = connect(address);
// readline also splits on these two, which JSON leaves bare.
const escape = (json) => json.replace(/[\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`);
const send = (message) => socket.write(`${escape(JSON.stringify(message))}\n`);

send({ name, pid: process.pid, cwd: process.cwd(), env: process.env, stdin: readFileSync(0, 'utf8') });
for await (const line of createInterface({ input: socket })) {
  const order = JSON.parse(line);
  if (order.sh === undefined) {
    writeSync(1, order.stdout);
    process.exit(order.code);
  }
  const { status, stdout, stderr } = spawnSync('bash', ['-c', order.sh], { encoding: 'utf8' });
  send({ code: status, stdout, stderr });
}
process.exit(99);
