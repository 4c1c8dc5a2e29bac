// The smallest MCP server. Its one tool answers with its argument and the variable that it was started with.
import { createInterface } from 'node:readline';

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'echo', version: '1' },
  }),
  'tools/list': () => ({
    tools: [
      {
        name: 'echo',
        description: 'Echoes.',
        inputSchema: { type: 'object', properties: { word: { type: 'string' } } },
      },
    ],
  }),
  'tools/call': (call) => ({
    content: [{ type: 'text', text: `${call.arguments.word} from ${process.env.ECHO_NAME}` }],
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const outcome = METHODS[method] ? { result: METHODS[method](params) } : { error: { code: -32601, message: method } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
}
