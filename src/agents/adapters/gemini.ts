import { option, troubleOfStatus, within, type Adapter, type Happening } from '../adapter.ts';

type Event =
  | { type: 'init'; session_id: string }
  | { type: 'message'; role: string; content: string; delta?: boolean }
  | { type: 'tool_use'; tool_id: string; tool_name: string; parameters: unknown }
  | { type: 'tool_result'; tool_id: string; output?: string }
  | { type: 'error'; message: string }
  | { type: 'result'; status: string; error?: { message: string }; stats?: { total_tokens?: number } };

const NO_LOGIN = 41;

export const gemini: Adapter<Event> = {
  npmPackage: '@google/gemini-cli',
  login: 'run `gemini` and sign in, or set GEMINI_API_KEY',
  reports: { cost: false, tokens: true },
  markers: /^GEMINI_CLI(_IN_SHELL|_NO_RELAUNCH)?$/,

  files(env) {
    const folder = `${env.GEMINI_CLI_HOME || env.HOME}/.gemini`;
    return {
      state: [`${folder}/`],
      settings: within(
        folder,
        'settings.json trustedFolders.json GEMINI.md .env extensions/ commands/ skills/ agents/ policies/ hooks/',
      ),
      logins: [folder],
    };
  },

  invoke: ({ agent, session }) => ({
    args: [
      ...'--output-format stream-json --approval-mode yolo --skip-trust'.split(' '),
      ...option('--model', agent.model),
      ...option('--resume', session?.id),
      ...agent.args,
    ],
  }),

  read(event) {
    switch (event.type) {
      case 'init':
        return [{ type: 'session', id: event.session_id }];
      case 'message':
        return event.role === 'assistant' ? [{ type: 'said', text: event.content, partial: event.delta }] : [];
      case 'tool_use':
        return [{ type: 'call', id: event.tool_id, tool: event.tool_name, input: event.parameters }];
      case 'tool_result':
        return [{ type: 'return', id: event.tool_id, output: event.output ?? '' }];
      case 'error':
        return [{ type: 'note', text: event.message }];
      case 'result': {
        const spent: Happening = { type: 'spent', cost: null, tokens: event.stats?.total_tokens ?? null };
        if (event.status === 'success') return [spent, { type: 'result' }];
        return [spent, { type: 'failed', kind: 'crashed', detail: event.error?.message ?? 'no reason given' }];
      }
      default:
        return [];
    }
  },

  // After an API failure it exits with the HTTP status, of which one byte survives.
  readExit: (code) => (code === NO_LOGIN ? 'auth' : code > 143 ? troubleOfStatus(code + 256) : undefined),
};
