import type { Folder, FoundGate, Toolchain } from './toolchain.ts';

export function detectCargo(folder: Folder): Toolchain | undefined {
  const manifest = folder.read('Cargo.toml');
  if (manifest === undefined) return undefined;
  const all = /^\s*\[workspace[\].]/m.test(manifest) ? ' --workspace' : '';
  // Without the flag, one red test binary hides every failure in those after it.
  const gates: FoundGate[] = [{ name: 'test', run: `cargo test${all} --no-fail-fast`, tier: 'fast' }];
  if (folder.has('clippy.toml', '.clippy.toml') || manifest.includes('lints.clippy')) {
    gates.push({ name: 'lint', run: `cargo clippy${all} --all-targets`, tier: 'full' });
  }
  if (folder.has('rustfmt.toml', '.rustfmt.toml')) {
    gates.push({ name: 'format', run: 'cargo fmt --all --check', tier: 'full' });
  }
  return { name: 'cargo', setup: 'cargo fetch', keep: ['target'], gates };
}

export function detectGo(folder: Folder): Toolchain | undefined {
  if (!folder.has('go.mod', 'go.work')) return undefined;
  // In a workspace, `./...` stops at the other modules.
  const all = folder.has('go.work') ? "$(go list -m -f '{{.Path}}/...')" : './...';
  // Fills the build cache that checks start from, and runs no test. Code that does not compile is for the gates to report.
  const compile = `(go test -exec=true ${all}; go vet ${all}; true)`;
  return {
    name: 'go',
    setup: folder.has('vendor/modules.txt') ? compile : `go mod download && ${compile}`,
    gates: [
      { name: 'test', run: `go test ${all}`, tier: 'fast' },
      { name: 'vet', run: `go vet ${all}`, tier: 'full' },
    ],
  };
}

export function detectJvm(folder: Folder): Toolchain | undefined {
  const program = (wrapper: string, installed: string) => (folder.has(wrapper) ? `./${wrapper}` : installed);
  if (folder.has('pom.xml')) return jvm(`${program('mvnw', 'mvn')} --batch-mode test`, '~/.m2');
  if (!folder.has('build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts')) return undefined;
  return jvm(`${program('gradlew', 'gradle')} --no-daemon --continue test`, '~/.gradle');
}

/** These download while they build. Opening the sandbox for that is not ours to decide. */
function jvm(run: string, downloads: string): Toolchain {
  return {
    name: 'jvm',
    gates: [{ name: 'test', run, tier: 'fast' }],
    advice: `# To let the tests download in the sandbox of \`run\` and \`verify\`, give their gate network = "host", and add:
# [run]
# writable = ["${downloads}"]`,
  };
}
