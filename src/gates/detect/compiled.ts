import type { Folder, FoundGate, Toolchain } from './toolchain.ts';

export function detectCargo(folder: Folder): Toolchain | undefined {
  const manifest = folder.read('Cargo.toml');
  if (manifest === undefined) return undefined;
  const all = /^\s*\[workspace[\].]/m.test(manifest) ? ' --workspace' : '';
  const gates: FoundGate[] = [{ name: 'test', run: `cargo test${all}`, tier: 'fast' }];
  if (folder.has('clippy.toml', '.clippy.toml') || manifest.includes('lints.clippy')) {
    gates.push({ name: 'lint', run: `cargo clippy${all} --all-targets`, tier: 'full' });
  }
  if (folder.has('rustfmt.toml', '.rustfmt.toml')) {
    gates.push({ name: 'format', run: 'cargo fmt --all --check', tier: 'full' });
  }
  return { name: 'cargo', setup: 'cargo fetch', keep: ['target'], gates };
}

/** Fills the build cache that checks start from, and runs no test. Code that does not compile is for the gates to report. */
const COMPILE_GO = '(go test -exec=true ./...; go vet ./...; true)';

export function detectGo(folder: Folder): Toolchain | undefined {
  if (!folder.has('go.mod')) return undefined;
  return {
    name: 'go',
    setup: folder.has('vendor/modules.txt') ? COMPILE_GO : `go mod download && ${COMPILE_GO}`,
    gates: [
      { name: 'test', run: 'go test ./...', tier: 'fast' },
      { name: 'vet', run: 'go vet ./...', tier: 'full' },
    ],
  };
}

export function detectMake(folder: Folder): Toolchain | undefined {
  const text = folder.read('GNUmakefile') ?? folder.read('makefile') ?? folder.read('Makefile');
  if (text === undefined) return undefined;
  const targets = [...text.matchAll(/^([\w][\w .-]*)::?(?![:=])/gm)].flatMap((match) => match[1]!.split(' '));
  const test = ['test', 'tests', 'check'].find((target) => targets.includes(target));
  const gates: FoundGate[] = test ? [{ name: 'test', run: `make ${test}`, tier: 'fast' }] : [];
  if (targets.includes('lint')) gates.push({ name: 'lint', run: 'make lint', tier: 'full' });
  return { name: 'make', gates };
}
