import type { ChangedFile, Comparison } from '../../model.ts';
import { address, useData } from '../data.ts';
import { Await, Empty, Fold, Some } from '../parts.tsx';
import { Exact, Patch } from './patch.tsx';

const MOST_OPEN = 8;

export function Changes({ comparison }: { comparison: Comparison }) {
  const loaded = useData<ChangedFile[]>(address('files', { ...comparison }), false);
  const row = (file: ChangedFile, index: number) => (
    <Fold key={file.path} summary={<Name file={file} />} open={index < MOST_OPEN}>
      <FilePatch comparison={comparison} file={file} />
    </Fold>
  );
  return (
    <Await loaded={loaded}>
      {(files) =>
        files.length === 0 ? <Empty>Nothing was changed.</Empty> : <Some items={files.map(row)} step={100} />
      }
    </Await>
  );
}

function Name({ file: { path, from, kind, role } }: { file: ChangedFile }) {
  return (
    <>
      <code class="path">
        <Exact text={from === undefined ? path : `${from} → ${path}`} />
      </code>
      {role && <span class={role === 'new test' ? 'tag' : 'tag unverified'}>{role}</span>}
      <span class="quiet end">{kind}</span>
    </>
  );
}

function FilePatch({ comparison, file: { path, from } }: { comparison: Comparison; file: ChangedFile }) {
  const loaded = useData<string>(address('patch', { ...comparison, path: [path, from ?? path] }), false);
  return <Await loaded={loaded}>{(text) => <Patch text={text} />}</Await>;
}
