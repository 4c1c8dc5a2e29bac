// What differs between the real programs: how each is pointed at a mock, and how it names its tools.
const KEY = 'fake-model-key-for-tests';

const inputOutput = { input_tokens: 1000, output_tokens: 50 };

export const PROGRAMS = {
  claude: {
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    home: () => ({}),
    shell: (command) => ['Bash', { command }],
    mcp: (tool) => `mcp__proofrun__${tool}`,
    usageLimit: (reset) => [
      { type: 'rate_limit_error', message: 'Limit reached' },
      {
        'retry-after': '3600',
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-reset': reset,
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      },
    ],
    usage: inputOutput,
  },
  codex: {
    env: () => ({ CODEX_API_KEY: KEY }),
    home: (url) => ({
      '.codex/config.toml': `model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
shell_environment_policy.inherit = "core"
features = { plugins = false, apps = false }

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "CODEX_API_KEY"
wire_api = "responses"
`,
    }),
    shell: (cmd) => ['exec_command', { cmd, yield_time_ms: 30_000 }],
    mcp: (tool) => tool,
    namespace: 'mcp__proofrun',
    usageLimit: (reset) => [{ type: 'usage_limit_reached', message: 'Limit reached', resets_at: reset }],
    usage: inputOutput,
  },
  opencode: {
    env: (url) => ({
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      npm_config_offline: 'true',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        autoupdate: false,
        model: 'mock/m',
        enabled_providers: ['mock'],
        provider: {
          mock: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { m: { cost: { input: 3, output: 15 }, limit: { context: 200_000, output: 8000 } } },
          },
        },
      }),
    }),
    home: () => ({}),
    shell: (command) => ['bash', { command, description: 'A command' }],
    mcp: (tool) => `proofrun_${tool}`,
    usageLimit: () => [{ type: 'insufficient_quota', message: 'Limit reached' }, { 'retry-after-ms': '1' }],
    usage: { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 1050 },
  },
  gemini: {
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY }),
    home: () => ({
      '.gemini/settings.json': JSON.stringify({
        model: { name: 'gemini-2.5-pro' },
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    }),
    shell: (command) => ['run_shell_command', { command }],
    mcp: (tool) => `mcp_proofrun_${tool}`,
    usageLimit: () => [
      {
        code: 429,
        status: 'RESOURCE_EXHAUSTED',
        message: 'Limit reached',
        details: [
          { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId: 'RequestsPerDay' }] },
        ],
      },
    ],
    usage: { promptTokenCount: 1000, candidatesTokenCount: 50, totalTokenCount: 1050 },
  },
};
