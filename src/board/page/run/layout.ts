// Where the graph's steps and links go. It runs left to right, and wraps like text where the page ends.
import { Graph, layout, type Point } from '@dagrejs/dagre';

interface Measures {
  width: number;
  height: number;
  /** Between one column and the next. */
  gap: number;
}

/** One step, or a crowd that shares its links and is drawn as a grid. */
export interface Block {
  steps: string[];
  columns: number;
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Link {
  from: Block;
  to: Block;
  /** Its height in each column that it passes, by the column's centre. */
  heights: Map<number, number>;
}

interface Band {
  blocks: Block[];
  paths: { link: Link; d: string }[];
  left: number;
  top: number;
  width: number;
  height: number;
}

export const PADDING = 6;
const SMALLEST_CROWD = 5;
/** dagre's time grows steeply with the columns that links cross. */
const MOST_CROSSED = 1000;

export function place(parents: Map<string, string[]>, node: Measures, mostColumns: number) {
  const blocks = gather(parents, node, mostColumns);
  const blockOf = new Map(blocks.flatMap((block) => block.steps.map((id) => [id, block] as const)));
  const sources = new Map(
    blocks.map((block) => [block, [...new Set(parents.get(block.steps[0]!)!.map((id) => blockOf.get(id)!))]]),
  );
  const { links, undrawn } = affordable(sources);

  const name = (block: Block) => `b${blocks.indexOf(block)}`;
  const graph = new Graph().setGraph({ rankdir: 'LR', ranksep: node.gap, nodesep: 10, edgesep: 8 });
  for (const block of blocks) graph.setNode(name(block), block);
  for (const { from, to } of links) graph.setEdge(name(from), name(to), {});
  layout(graph);
  // dagre's picture is as often upside down as not, for someone who reads the plan from the top.
  const roots = blocks.filter(({ x }) => x === blocks[0]!.x);
  const upright = roots[0]!.y > roots.at(-1)!.y ? -1 : 1;
  for (const block of blocks) block.y *= upright;
  for (const { from, to, heights } of links) {
    const { points } = graph.edge(name(from), name(to)) as { points: Point[] };
    for (const { x, y } of points.slice(1, -1)) heights.set(x, y * upright);
    heights.set(from.x, from.y).set(to.x, to.y);
  }
  return { blocks, links, undrawn };
}

function gather(parents: Map<string, string[]>, node: Measures, mostColumns: number): Block[] {
  const children = new Map([...parents.keys()].map((id) => [id, [] as string[]]));
  for (const [id, list] of parents) for (const parent of list) children.get(parent)!.push(id);
  const alike = new Map<string, string[]>();
  for (const [id, list] of parents) {
    const key = JSON.stringify([list.toSorted(), children.get(id)]);
    alike.set(key, [...(alike.get(key) ?? []), id]);
  }
  return [...alike.values()]
    .flatMap((steps) => (steps.length < SMALLEST_CROWD ? steps.map((id) => [id]) : [steps]))
    .map((steps) => {
      const columns = Math.min(mostColumns, Math.ceil(steps.length / (SMALLEST_CROWD - 1)));
      const span = (cells: number, size: number) => (steps.length === 1 ? size : cells * (size + PADDING) + PADDING);
      const [width, height] = [span(columns, node.width), span(Math.ceil(steps.length / columns), node.height)];
      return { steps, columns, x: 0, y: 0, width, height };
    });
}

/** How many links lie before each node at most. A cycle, which only an edited report has, is cut. */
export function depthsOf<Node>(sources: Map<Node, Node[]>): (node: Node) => number {
  const depths = new Map<Node, number>();
  return function depthOf(node): number {
    if (!depths.has(node)) depths.set(node, 0).set(node, Math.max(-1, ...sources.get(node)!.map(depthOf)) + 1);
    return depths.get(node)!;
  };
}

/** Each block's nearest link, and then the shortest of the rest. */
function affordable(sources: Map<Block, Block[]>): { links: Link[]; undrawn: number } {
  const depthOf = depthsOf(sources);
  const all = [...sources].flatMap(([to, list]) =>
    list
      .filter((from) => depthOf(from) < depthOf(to))
      .sort((a, b) => depthOf(b) - depthOf(a))
      .map((from, rank) => ({ from, to, heights: new Map(), cost: rank === 0 ? 0 : depthOf(to) - depthOf(from) })),
  );
  let spent = 0;
  const kept = new Set(all.toSorted((a, b) => a.cost - b.cost).filter(({ cost }) => (spent += cost) <= MOST_CROSSED));
  return { links: all.filter((link) => kept.has(link)), undrawn: all.length - kept.size };
}

/** Cuts the layout between columns into bands no wider than `room`. A link leaves on the right and returns on the left. */
export function wrap(blocks: Block[], links: Link[], gap: number, room: number): Band[] {
  const columns = [...new Set(blocks.map(({ x }) => x))].sort((a, b) => a - b);
  const halves = new Map<number, number>();
  for (const { x, width } of blocks) halves.set(x, Math.max(halves.get(x) ?? 0, width / 2));

  const runs: number[][] = [];
  for (const x of columns) {
    const first = runs.at(-1)?.[0];
    const fits = first !== undefined && x + halves.get(x)! - (first - halves.get(first)!) + gap <= room;
    if (fits) runs.at(-1)!.push(x);
    else runs.push([x]);
  }

  return runs.map((run) => {
    const [first, last] = [run[0]!, run.at(-1)!];
    const [left, right] = [first - halves.get(first)! - gap / 2, last + halves.get(last)! + gap / 2];
    const own = blocks.filter(({ x }) => x >= first && x <= last);
    const ys = own.flatMap(({ y, height }) => [y - height / 2, y + height / 2]);
    const before = columns[columns.indexOf(first) - 1];

    const paths = links
      .filter(({ from, to }) => from.x <= last && to.x >= first)
      .map((link) => {
        const { from, to, heights } = link;
        const level = (x: number) => heights.get(x) ?? to.y;
        let [x, y] = from.x < first ? [left, level(before!)] : [from.x + halves.get(from.x)!, from.y];
        let d = from.x < first ? `M${x} ${y}` : `M${from.x + from.width / 2} ${y}H${x}`;
        for (const column of run.filter((each) => each > from.x && each <= to.x)) {
          ys.push(y, level(column));
          const entry = column - halves.get(column)!;
          d += `C${(x + entry) / 2} ${y} ${(x + entry) / 2} ${level(column)} ${entry} ${level(column)}`;
          [x, y] = [column === to.x ? to.x - to.width / 2 : column + halves.get(column)!, level(column)];
          d += `H${x}`;
        }
        return { link, d: `${d}${to.x > last ? `H${right - 1}` : ''}m-4 -3.5l4 3.5l-4 3.5` };
      });
    const top = Math.min(...ys) - 4;
    return { blocks: own, paths, left, top, width: right - left, height: Math.max(...ys) + 4 - top };
  });
}
