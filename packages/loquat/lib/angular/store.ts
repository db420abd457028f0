import { DestroyRef, Injector, type Signal, assertInInjectionContext, computed, effect, inject, signal, untracked } from '@angular/core';
import type { History, Message, Snapshot, Store } from '../../src/core.js';
import { Binding, LOADING, type Values, awaitStore, initialise, lacksState, orInitial } from '../binding.js';
import type { Fact } from '../views.js';
import type { AngularTool } from './types.js';
import { adapterFor } from './views.js';

const isEmptyList = (value: unknown) => Array.isArray(value) && value.length === 0;

/** A conversation as signals. `provideLoquat()` provides one, and so does each chat, to what it shows. */
export class LoquatStore {
  /**
   * Where the settings of the conversation go.
   * @internal
   */
  readonly binding = signal(new Binding());
  /**
   * Makes the conversation's element, if that is the store's to make.
   * @internal
   */
  open?: () => void;

  #source = LOADING;
  readonly #parts = new Set<(snapshot: Snapshot) => void>();
  readonly #loaded = signal<Store | undefined>(undefined);

  /** The store behind this one, with every command, once the WebAssembly has loaded. */
  readonly core: Signal<Store | undefined> = this.#loaded.asReadonly();
  /** All of the state, which changes about 20 times a second during an answer. */
  readonly snapshot: Signal<Snapshot> = this.#part((snapshot) => snapshot);
  readonly messages: Signal<Message[]> = this.#part(({ messages }) => messages);
  readonly phase: Signal<Snapshot['phase']> = this.#part(({ phase }) => phase);
  readonly running: Signal<boolean> = this.#part(({ running }) => running);
  readonly canStop: Signal<boolean> = this.#part(({ canStop }) => canStop);
  readonly failure: Signal<Snapshot['failure']> = this.#part(({ failure }) => failure);
  readonly interrupts: Signal<Snapshot['interrupts']> = this.#part(({ interrupts }) => interrupts);
  readonly threadId: Signal<string> = this.#part(({ threadId }) => threadId);
  readonly title: Signal<string | undefined> = this.#part(({ title }) => title);
  readonly loading: Signal<boolean> = this.#part(({ loading }) => loading);
  /** What is shared with the agent. */
  readonly state: Signal<unknown> = this.#part(({ state }) => state);

  /** @internal */
  constructor() {
    let stops: (() => void)[] = [];
    inject(DestroyRef).onDestroy(() => stops.forEach((stop) => stop()));
    this.binding().use((element) => {
      stops = [awaitStore(element, (source, store) => {
        const refresh = () => untracked(() => this.#parts.forEach((set) => set(source.snapshot())));
        this.#source = source;
        this.#loaded.set(store);
        stops = [source.subscribe(refresh)];
        refresh();
      })];
    });
  }

  /** A signal of one part of the state. */
  select<Part>(select: (snapshot: Snapshot) => Part): Signal<Part> {
    return computed(() => select(this.snapshot()));
  }

  /** Sends a message, or queues it. Like the other commands, it waits for the WebAssembly. */
  send(text: string, extras?: Record<string, unknown>) {
    this.#binding.use((element) => element.send(text, extras));
  }

  stop() {
    this.#binding.use((element) => element.stop());
  }

  retry() {
    this.#binding.use((element) => element.retry());
  }

  /** Replaces the conversation. */
  hydrate(history: History) {
    this.#binding.use((element) => element.hydrate(history));
  }

  /** Replaces the shared state. */
  setState(state: unknown) {
    this.command((store) => store.setState(state));
  }

  /** Gives any other command. */
  command(command: (store: Store) => void) {
    this.#binding.command(command);
  }

  /** It is kept current from its first reading on, and set only when it changes: a `computed` would wake Angular for each delta. */
  #part<Part>(select: (snapshot: Snapshot) => Part): Signal<Part> {
    const watched = computed(() => {
      const part = signal(select(this.#source.snapshot()), { equal: (old, next) => Object.is(old, next) || (isEmptyList(old) && isEmptyList(next)) });
      this.#parts.add((snapshot) => part.set(select(snapshot)));
      return part;
    });
    return computed(() => watched()());
  }

  get #binding() {
    return untracked(this.binding);
  }
}

/**
 * Adds to the settings of the nearest conversation until the caller is destroyed.
 * @internal
 */
export function contribute(values: Values) {
  const store = inject(LoquatStore);
  const adapted = adapterFor(inject(Injector)).adapt(values);
  // A chat may yet join another conversation, but a run that starts before the effect must have these.
  let binding = untracked(store.binding);
  binding.set(adapted, adapted);
  effect(() => {
    if (store.binding() === binding) return;
    binding.delete(adapted);
    binding = store.binding();
    untracked(() => binding.set(adapted, adapted));
  });
  inject(DestroyRef).onDestroy(() => binding.delete(adapted));
}

/** Offers the agent a tool until the calling component or service is destroyed. Its handler may call `inject`. */
export function registerFrontendTool<Args = any>({ name, ...tool }: AngularTool<Args> & { name: string }) {
  assertInInjectionContext(registerFrontendTool);
  contribute({ tools: { [name]: tool } });
}

/** Tells the agent a fact with each run, until the caller is destroyed. What is no string is sent as JSON. */
export function registerAgentContext(fact: () => Fact) {
  assertInInjectionContext(registerAgentContext);
  contribute({ context: () => [untracked(fact)] });
}

export type SharedState<State> = Signal<State> & { set(state: State): void; update(change: (state: State) => State): void };

/** The state that is shared with the agent, as a signal that can be written. A thread that has none gets `initial`. */
export function injectSharedState<State>(initial: State): SharedState<State> {
  assertInInjectionContext(injectSharedState);
  const store = inject(LoquatStore);
  const update = (change: (state: State) => State) => store.command((core) => core.setState(change(orInitial(core.snapshot().state, initial))));
  const offer = () => store.command((core) => initialise(core, initial));
  const isDue = computed(() => lacksState({ state: store.state(), loading: store.loading() }));
  // It is also asked for at once, so that it comes before a message that waits for the WebAssembly.
  offer();
  effect(() => isDue() && untracked(offer));
  return Object.assign(computed(() => orInitial(store.state(), initial)), { set: (state: State) => store.setState(state), update });
}
