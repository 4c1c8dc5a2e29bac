import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    exclude: ['**/fixtures/**'],
    // Only a hang reaches this: tests wait on events, never on time.
    testTimeout: 120_000,
  },
});
