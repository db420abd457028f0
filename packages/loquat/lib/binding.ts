// Ties what a framework's components declare to one element.
import { EVENTS, FLAGS, OBJECTS, TEXTS } from '../generated/settings.js';
import type { Snapshot, Store } from '../src/core.js';
import { type LoquatProvider, ready } from '../src/loquat.js';

export type Values = Record<string, any>;

/** Objects come first, since a `server` is asked as soon as it is named, with the `headers` that there are. */
export const NAMES: readonly string[] = [...OBJECTS, ...FLAGS, ...TEXTS, 'text'];

/** The attributes on which an element starts a conversation of its own. */
export const STARTING = ['endpoint', 'server', 'persist', 'thread'];

const agentOf = ({ endpoint, server, transport }: Values): unknown => transport || server || endpoint;
export const namesAgent = (values: Values) => Boolean(agentOf(values));

const join = (parts: any[]) => Object.assign({}, ...parts);

/** The settings to which several components can add. Of any other, the last counts. */
const MERGES: Record<string, (parts: any[]) => unknown> = {
  cards: join,
  fences: join,
  handlers: join,
  strings: join,
  references: (parts) => parts.flat(),
  tools: (parts) => Object.fromEntries(Object.keys(join(parts)).map((name) => [name, join(parts.map((tools) => tools[name]))])),
  context: (parts) => async (run: unknown) => (await Promise.all(parts.map((part) => (typeof part === 'function' ? part(run) : part)))).flat(),
  catalog: (parts) => ({
    ...join(parts),
    components: join(parts.map(({ components }) => components)),
    functions: join(parts.map(({ functions }) => functions)),
  }),
};

/** The settings of one element, which may come from several components. */
export class Binding {
  element: LoquatProvider | undefined;
  #agent: unknown;
  readonly #layers = new Map<object, Values>();
  readonly #applied = new Map<string, unknown[]>();
  readonly #waiting: ((element: LoquatProvider) => void)[] = [];

  attach(element: HTMLElement) {
    if (element === this.element) return;
    this.element = element as LoquatProvider;
    this.#applied.clear();
    this.#apply();
    for (const call of this.#waiting.splice(0)) call(this.element);
  }

  /** Whether a chat with these settings shows this conversation. What was said to one agent must not go to that of the next route. */
  admits(chat: Values, hasAgent = [...this.#layers.values()].some(namesAgent)) {
    return !namesAgent(chat) || (!hasAgent && (this.#agent ??= agentOf(chat)) === agentOf(chat));
  }

  set(source: object, values: Values) {
    this.#layers.set(source, values);
    this.#apply();
  }

  delete(source: object) {
    this.#layers.delete(source);
    this.#apply();
  }

  /** Runs `call` now or, in order, once there is an element. */
  use(call: (element: LoquatProvider) => void) {
    if (this.element) call(this.element);
    else this.#waiting.push(call);
  }

  /** The same, once it has a store. */
  command(command: (store: Store) => void) {
    this.use((element) => element['command'](command));
  }

  #apply() {
    if (!this.element) return;
    const layers = [...this.#layers.values()];
    for (const name of NAMES) {
      const parts = layers.map((layer) => layer[name]).filter((part) => part !== undefined && part !== null);
      const old = this.#applied.get(name) ?? [];
      if (parts.length === old.length && parts.every((part, index) => part === old[index])) continue;
      this.#applied.set(name, parts);
      Reflect.set(this.element, name, parts.length > 1 && MERGES[name] ? MERGES[name](parts) : parts.at(-1));
    }
  }
}

/** Passes on each of Loquat's events, with the name that it has in props: `ChipAdd` for `loquat-chip-add`. */
export function listen(target: EventTarget, listener: (name: string, event: CustomEvent) => void) {
  const listeners = Object.entries(EVENTS).map(([type, name]) => [type, (event: Event) => listener(name, event as CustomEvent)] as const);
  for (const pair of listeners) target.addEventListener(...pair);
  return () => listeners.forEach((pair) => target.removeEventListener(...pair));
}

/** What a framework reads its state from. */
export type Source = Pick<Store, 'snapshot' | 'subscribe'>;

const fixed = (snapshot: Snapshot): Source => ({ snapshot: () => snapshot, subscribe: () => () => {} });

/** Stands in on a server, and until the WebAssembly has loaded. */
export const LOADING = fixed({
  threadId: '',
  phase: 'idle',
  running: false,
  canStop: false,
  unavailable: false,
  messages: [],
  state: {},
  followups: [],
  citations: [],
  interrupts: [],
  unanswered: [],
  queue: [],
  pending: [],
  uploads: [],
  loading: true,
  unsaved: false,
  diagnostics: [],
});

/** Gives the store of `element` once there is one, or else a state that names why there is none. */
export function awaitStore(element: LoquatProvider, take: (source: Source, store?: Store) => void) {
  let isWanted = true;
  ready.then(
    () => isWanted && take(element.store ?? LOADING, element.store),
    ({ message }) =>
      isWanted && take(fixed({ ...LOADING.snapshot(), loading: false, phase: 'failed', failure: { kind: 'setup', message, canRetry: false } })),
  );
  return () => void (isWanted = false);
}

/** Whether a conversation has no shared state yet. */
const isBlank = (state: unknown) => state === undefined || state === null || (state.constructor === Object && Object.keys(state).length === 0);

export const orInitial = <State>(state: unknown, initial: State) => (isBlank(state) ? initial : (state as State));

export const lacksState = ({ state, loading }: Pick<Snapshot, 'state' | 'loading'>) => !loading && isBlank(state);

/** Gives a thread its first state, unless it has or is loading one. */
export function initialise(store: Store, initial: unknown) {
  if (lacksState(store.snapshot()) && !isBlank(initial)) store.setState(initial);
}
