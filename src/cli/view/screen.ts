import type { Outlet } from './outlet.ts';

/** From the second column: erasing from the top left corner makes tmux copy the screen to its history first. */
const ERASE_BELOW = '\x1b[2G\x1b[J\r\x1b[K';
/** No cursor, to spare the flicker, and no wrapping, so that a line is one row even in the middle of a resize. */
const DRAWING = '\x1b[?25l\x1b[?7l';
const NORMAL = '\x1b[?7h\x1b[?25h';

export interface Screen {
  /** Adds `lasting` lines to the scrollback and replaces the frame under them. */
  draw(lasting: readonly string[], frame: readonly string[]): void;
  close(): void;
}

/**
 * Between two draws the terminal is in its normal modes, so not even `kill -9` leaves anything to restore.
 * The cursor rests on the empty line above the frame, which stays its top however a resize reflows the rest.
 */
export function openScreen(out: Outlet): Screen {
  let shown = '';

  function erase() {
    if (!shown) return;
    shown = '';
    out.write(ERASE_BELOW);
  }

  // A warning or an error that is printed from elsewhere must not land on top of the frame.
  const write = process.stderr.write.bind(process.stderr) as (...parts: unknown[]) => boolean;
  process.stderr.write = (...parts: unknown[]) => {
    if (process.stderr.isTTY) erase();
    return write(...parts);
  };
  process.on('exit', erase);

  return {
    draw(lasting, frame) {
      const next = frame.length > 0 ? `${DRAWING}\n${frame.join('\n')}\x1b[${frame.length}A\r${NORMAL}` : '';
      if (lasting.length === 0 && next === shown) return;
      shown = '';
      out.write(ERASE_BELOW + lasting.map((line) => `${line}\n`).join('') + next);
      shown = next;
    },
    close() {
      erase();
      process.stderr.write = write;
      process.off('exit', erase);
    },
  };
}
