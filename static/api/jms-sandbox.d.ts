// The JavaScript API of JMS Sandbox. Later versions may add methods, event types and fields, and change none.

/**
 * Loads the engine of the site that this module belongs to, in a page, a module worker or Node. It draws and stores
 * nothing. Every call gives the same API; after a failure, the next call tries again.
 */
export function load(): Promise<Api>;

declare global {
  interface Window {
    /** On the sandbox's own page, once its WebAssembly has started. */
    jmsSandbox?: Api;
  }
  interface WindowEventMap {
    /** Fires once, when `jmsSandbox` has been set. */
    jmssandboxready: Event;
  }
}

export interface Api {
  readonly version: string;
  /** Runs a scenario, in YAML or JSON, to its end. Throws a `ScenarioError`. */
  run(scenario: string): Report;
  /** A sandbox at time 0, where nothing has happened yet. Throws a `ScenarioError`. */
  create(scenario: string): Sandbox;
  /** What `jms-sandbox export` writes. Throws a `ScenarioError`, or an `Error` if `since` does not fit the changes. */
  export(scenario: string, options: ExportOptions): Export;
  /** Runs each variant under the scenario's `compare` to its end. Throws a `ScenarioError`. */
  compare(scenario: string): { variants: { name: string; report: Report }[] };
  /** What `jms-sandbox sweep --json` prints, made on the calling thread. Throws a `ScenarioError`, or an `Error` that names a bad `vary`. */
  sweep(scenario: string, options: SweepOptions): Sweep;
  /** What `jms-sandbox rehearse --json` prints, made on the calling thread. Throws a `ScenarioError`. */
  rehearse(scenario: string, options?: RehearsalOptions): Rehearsal;
  /** Runs a scenario, and gives its one-page report. Its replay link leads to the page at `site`. Throws a `ScenarioError`. */
  html(scenario: string, options: { site: string }): string;
}

export interface SweepOptions {
  /** Each as `--vary` takes it, such as `consumer/packer/instances=1..8`. */
  vary: string[];
  /** For each combination. 5 unless given. */
  seeds?: number;
  /** Called after each run. What it throws is thrown when the sweep has ended. */
  onProgress?: (done: number, all: number) => void;
  /** Asks for the one-page report too, whose replay link leads to the page at this address. */
  site?: string;
}

export interface Sweep {
  /** In the order of the values, the last of `vary` changing fastest. */
  rows: SweepRow[];
  /** With an `expect`: names the first row that meets it on every seed, or says that none does. */
  verdict?: string;
  /** With `site`, if any row could run. */
  html?: string;
}

export interface SweepRow {
  set: Record<string, unknown>;
  /** How many seeds met `expect`. */
  met: number;
  /** By dotted path, such as `latency.waitMs.mean`. `low` and `high` bound the mean's 95% confidence interval. */
  figures: Record<string, { mean: number; low: number; high: number }>;
  /** Why it cannot run. */
  error?: string;
}

export type Harm = 'lost' | 'repeated' | 'refused' | 'stranded' | 'stuck' | 'reordered';

export interface RehearsalOptions {
  /** Also every two faults that overlap. */
  pairs?: boolean;
  /** Searches for a repair: with true as `--repair` does, or one that removes these harms. */
  repair?: boolean | Harm[];
  /** With false, no witness is shrunk, which is much quicker. */
  witnesses?: boolean;
  /** Called as faults are done. What it throws is thrown when all are. */
  onProgress?: (done: number, all: number) => void;
  /** Asks for the one-page report too, whose link leads to the page at this address. */
  site?: string;
  /** Asks for JUnit XML too. */
  junit?: boolean;
}

export interface RehearsalRows {
  /** Such as `Survives 14 of 17 failures. If ms1 dies, six queues refuse every send.` */
  headline: string;
  runs: number;
  outageMs: number;
  forbid: Harm[];
  /** No forbidden harm happens. */
  passed: boolean;
  /** What was tried and what was left out, in sentences. */
  scope: string[];
  /** Worst first. */
  faults: RehearsedFault[];
}

export interface Rehearsal extends RehearsalRows {
  /** With `repair`. Null unless a second rehearsal confirms that all it aimed at is gone. */
  repair?: Repair | null;
  /** A repair that removes only some of that. */
  partialRepair?: Repair;
  repairVerdict?: string;
  /** With `site`. */
  html?: string;
  /** With `junit`. */
  junit?: string;
}

export interface RehearsedFault {
  /** Such as `crash ms1`, or `crash ms1 + crash ms2`. */
  fault: string;
  harms: Record<Harm, number>;
  /** Null if the backlog never gets back to the unharmed run's. */
  recoveryMs: number | null;
  /** It does no forbidden harm, and leaves every producer a way to send. */
  survives: boolean;
  runs: number;
  /** The fault of an equal server that was tried in its place. */
  sameAs: string | null;
  causes: Partial<Record<Harm, HarmCause>>;
  /** Scenarios. `run(JSON.stringify(witness))` shows the harm. */
  witnesses: Partial<Record<Harm, Record<string, unknown>>>;
}

export interface HarmCause {
  text: string;
  /** Such as `HA-1`, or empty. */
  rule: string;
  /** Those that decided it. */
  settings: { kind: string; module: string | null; name: string; attribute: string; value: unknown }[];
  /** When the fault struck, and what was going on. */
  atMs: number;
  moment: string;
  /** Where it happens, the worst first. */
  harmed: { kind: string; module: string | null; name: string; count: number; refusesEverySend: boolean }[];
  /** The producers that could not send at all. */
  shutOut: string[];
}

export interface Repair {
  /** Edits, as script steps without their time. */
  changes: Record<string, unknown>[];
  inWords: string[];
  costs: string[];
  remaining: string[];
  /** The second rehearsal. */
  after: RehearsalRows;
  /** With the changes. */
  scenario: Record<string, unknown>;
}

export interface ExportOptions {
  to: 'changes' | 'wdt' | 'wlst' | 'undo' | 'xml';
  /** The whole domain, even where there is a baseline. */
  whole?: boolean;
  /** The WebLogic files that the changes are for. `xml` edits them. */
  since?: { path: string; content: string | Uint8Array }[];
}

export interface Export {
  /** `text` is null for an edited file that is not in UTF-8. */
  files: { path: string; bytes: Uint8Array; text: string | null }[];
  /** What is not in them, and what to mind when applying them. */
  notes: string[];
}

/** The message lists the mistakes that were found. The other fields are the first one's. */
export interface ScenarioError extends Error {
  line: number;
  column: number;
  cause: string;
}

export interface Sandbox {
  /** Does now what a script step would. Throws if the command is wrong or is refused. */
  apply(command: Command): void;
  /** Runs the next thing on the agenda. False when nothing is left to do. */
  step(): boolean;
  /** Runs through this many more simulated milliseconds, the last one included. */
  advance(ms: number): void;
  timeMs(): number;
  /** When something next happens, or null when nothing is left to do. */
  nextMs(): number | null;
  report(): Report;
  /** Calls the listener with each later event, before the call that caused it returns. Gives what unsubscribes it. */
  subscribe(listener: (event: SandboxEvent) => void): () => void;
  /** Frees its memory. After that, every other method throws. */
  close(): void;
}

/** A script step without `atMs`, such as `{ do: 'crash', server: 'ms1' }`. */
export interface Command {
  do: string;
  atMs?: never;
  [argument: string]: unknown;
}

export interface Message {
  /** The JMSMessageID, such as `ID:7`. */
  id: string;
  timestampMs: number;
  persistent: boolean;
  priority: number;
  deliveryCount: number;
  /** The body of a TextMessage. */
  text: string | null;
  /** A long that a number cannot hold exactly is a string of digits. */
  properties: Record<string, boolean | number | string>;
}

interface MessageAt {
  /** A queue, topic or member, by its name in the report. */
  destination: string;
  message: Message;
}

export type SandboxEvent = { atMs: number } & (
  | (MessageAt & { type: 'sent' | 'delivered'; client: string })
  | (MessageAt & { type: 'arrived' | 'rolledBack' })
  | (MessageAt & { type: 'acknowledged' | 'returned'; client: string | null })
  | (MessageAt & { type: 'expired' | 'deadLettered'; movedTo: string | null })
  | (MessageAt & { type: 'lost'; text: string })
  | { type: 'sendFailed'; client: string; exception: string; text: string }
  | { type: 'server'; server: string; state: 'starting' | 'running' | 'shutdown' | 'crashed' }
  | { type: 'log'; severity: 'info' | 'warning' | 'error'; source: string; text: string }
);

/** In milliseconds. Percentiles are within 1%, and `max` is exact. */
export interface Distribution {
  count: number;
  mean: number;
  p50: number;
  p95: number;
  p99: number;
  max: number;
}

export interface Latency {
  /** From a send until work on the message first starts. */
  waitMs: Distribution;
  /** From a send until the acknowledgement. */
  endToEndMs: Distribution;
}

/** What `jms-sandbox run --json` prints. */
export interface Report {
  timeMs: number;
  destinations: Record<string, { received: number; current: number; pending: number; consumers: number; running: boolean; server: string; high: number; latency: Latency }>;
  producers: Record<string, { sent: number; failed: number; replies: number; bodyBytes: number; wireBytes: number; queued: number; behindMs: number }>;
  consumers: Record<string, { delivered: number; acknowledged: number; redelivered: number; failed: number; sent: number; mostAtOnce: number; utilization: number; latency: Latency }>;
  /** The producers and consumers that use Spring. */
  springClients?: Record<string, { connections: number; sessions: number; emptyPolls: number; mostThreads: number }>;
  errors: { client: string; exception: string; message: string; rule: string; firstMs: number; count: number }[];
  /** Each hands-on client's last calls. */
  transcripts?: Record<string, Record<string, unknown>[]>;
  ledger: Record<string, number>;
  latency: Latency & { unfinished: { count: number; oldestMs: number } };
  log: string[];
}
