/** Cuts a stream at LF alone, since JSON may hold other line breaks. A line past `longest` arrives in pieces. */
export function lines(onLine: (line: string) => void, longest: number) {
  let rest = '';
  function flush(): void {
    if (rest) onLine(rest);
    rest = '';
  }
  function write(text: string): void {
    const [first = '', ...others] = text.split('\n');
    rest += first;
    for (const next of others) {
      onLine(rest);
      rest = next;
    }
    if (rest.length > longest) flush();
  }
  return { write, flush };
}
