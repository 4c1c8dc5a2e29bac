import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { toJsonSchema } from '@valibot/to-json-schema';
import type * as v from 'valibot';
import { version } from '../../package.json';
import { messageOf, Refusal } from '../text/refusal.ts';

export interface Tool {
  name: string;
  description: string;
  input: v.GenericSchema;
  readOnly?: boolean;
  /** Gets what `input` has accepted, and gives a JSON document. */
  perform: (args: never, signal: AbortSignal) => Promise<unknown>;
}

/** Serves the tools on stdio until the client leaves. */
export function serve(tools: Tool[]): void {
  serveStdio(() => {
    const server = new McpServer({ name: 'proofrun', version });
    for (const { name, description, input, readOnly = false, perform } of tools) {
      const config = { description, inputSchema: described(input), annotations: { readOnlyHint: readOnly } };
      server.registerTool(name, config, (args, { mcpReq }) =>
        perform(args as never, mcpReq.signal).then(document, (error: unknown) => {
          const { code, hint } = error instanceof Refusal ? error.details : {};
          return { ...document({ error: { message: messageOf(error), code, hint } }), isError: true };
        }),
      );
    }
    return server;
  });
}

function described(schema: v.GenericSchema) {
  const jsonSchema = () => toJsonSchema(schema, { typeMode: 'input' }) as Record<string, unknown>;
  return { '~standard': { ...schema['~standard'], jsonSchema: { input: jsonSchema, output: jsonSchema } } };
}

function document(value: unknown) {
  return { content: [{ type: 'text' as const, text: JSON.stringify(value) }] };
}
