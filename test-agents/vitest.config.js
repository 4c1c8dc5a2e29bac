import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Only a hang reaches the timeout.
  test: { include: ['test-agents/*.test.js'], testTimeout: 180_000 },
});
