/** What every dialect is read into. Plain data, so a run can freeze it as JSON. */
export interface Plan {
  dialect: string;
  title: string;
  /** What the plan says to every step: its preamble, constraints and other prose. */
  context: string;
  /** In document order. Ids are unique, every `after` names a step, and there is no cycle. */
  steps: PlanStep[];
  warnings: PlanWarning[];
}

export interface PlanWarning {
  file: string;
  line: number;
  message: string;
}

export interface PlanStep {
  /** Any text on one line that does not start with `@`. */
  id: string;
  title: string;
  /** The step in full, as the agent should read it. */
  text: string;
  file: string;
  line: number;
  after: string[];
  /** The step's own commands, which must succeed. */
  checks: string[];
  /** Commands in the step that were not taken as checks. */
  left: { command: string; reason: string }[];
  /** Paths that must exist once the step is done. */
  acceptFiles: string[];
  /** Paths that the step says it will change. */
  modifies: string[];
  /** Ticked in the plan. */
  done: boolean;
  /** A checkpoint only runs the gates; a manual step is a person's to do. */
  kind: 'work' | 'checkpoint' | 'manual';
  /** A person must approve before it starts. */
  approval: boolean;
  /** It is meant to leave new tests failing. */
  testsFirst: boolean;
  agent?: string;
  role?: string;
  /** The label of the workers that may take it. */
  on?: string;
  /** Where its open boxes are, if it has any. */
  ticks?: Ticks;
}

/** A line, known by what it says, since its number changes when the file is edited. */
export interface Landmark {
  /** The line without its indentation, bullet and box. */
  label: string;
  /** How many lines with the same label come first. */
  skip: number;
}

export interface Ticks {
  /** The step's first line, counted from the top of the file. */
  start: Landmark;
  /** Counted from `start`. Absent when `start` is the only box. */
  boxes?: Landmark[];
  /** The line that follows the step, counted from `start`. */
  end?: Landmark;
}

/** A file that a plan is written in. */
export interface Source {
  path: string;
  text: string;
  /** A GSD plan is finished when its summary file exists. */
  finished?: boolean;
}
