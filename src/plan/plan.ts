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
}
