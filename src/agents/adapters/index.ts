import type { Adapter } from '../adapter.ts';
import type { AgentSpec } from '../conversation.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';

export type BuiltIn = Exclude<AgentSpec['adapter'], 'command'>;

/** In order of preference. Each name is also the name of its program. */
export const ADAPTERS: Record<BuiltIn, Adapter> = { claude, codex, opencode, gemini };

export function isBuiltIn(name: string): name is BuiltIn {
  return Object.hasOwn(ADAPTERS, name);
}

/** A `command` agent has none. */
export function adapterOf(agent: AgentSpec): Adapter | undefined {
  return agent.adapter === 'command' ? undefined : ADAPTERS[agent.adapter];
}
