import { DestroyRef, Injector, type Signal, assertInInjectionContext, computed, effect, inject, signal, untracked } from '@angular/core';
import type { History, Message, Snapshot, Store } from '../../src/core.js';
import { Binding, LOADING, type Values, awaitStore, isBlank } from '../binding.js';
import type { Fact } from '../views.js';
import type { AngularTool } from './types.js';
import { adapterFor } from './views.js';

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

  readonly #source = signal(LOADING);
  readonly #changes = signal(0);
  readonly #loaded = signal<Store | undefined>(undefined);

  /** The store behind this one, with every command, once the WebAssembly has loaded. */
  readonly core: Signal<Store | undefined> = this.#loaded.asReadonly();
  /** All of the state. It is built only while something reads it. */
  readonly snapshot: Signal<Snapshot> = computed(() => (this.#changes(), this.#source().snapshot()));
  readonly messages: Signal<Message[]> = this.select(({ messages }) => messages);
  readonly phase: Signal<Snapshot['phase']> = this.select(({ phase }) => phase);
  readonly running: Signal<boolean> = this.select(({ running }) => running);
  readonly canStop: Signal<boolean> = this.select(({ canStop }) => canStop);
  readonly failure: Signal<Snapshot['failure']> = this.select(({ failure }) => failure);
  readonly interrupts: Signal<Snapshot['interrupts']> = this.select(({ interrupts }) => interrupts);
  readonly threadId: Signal<string> = this.select(({ threadId }) => threadId);
  readonly title: Signal<string | undefined> = this.select(({ title }) => title);
  /** What is shared with the agent. */
  readonly state: Signal<unknown> = this.select(({ state }) => state);

  /** @internal */
  constructor() {
    let stops: (() => void)[] = [];
    inject(DestroyRef).onDestroy(() => stops.forEach((stop) => stop()));
    this.binding().use((element) => {
      stops = [awaitStore(element, (source, store) => {
        this.#source.set(source);
        this.#loaded.set(store);
        stops = [source.subscribe(() => untracked(() => this.#changes.update((count) => count + 1)))];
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
  const [adapted] = adapterFor(inject(Injector)).adapt(values);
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
  const orInitial = (state: unknown) => (isBlank(state) ? initial : (state as State));
  const update = (change: (state: State) => State) => store.command((core) => core.setState(change(orInitial(core.snapshot().state))));
  const isDue = store.select(({ state, loading }) => !loading && isBlank(state));
  effect(() => isDue() && !isBlank(initial) && untracked(() => update((state) => state)));
  return Object.assign(computed(() => orInitial(store.state())), { set: (state: State) => store.setState(state), update });
}
