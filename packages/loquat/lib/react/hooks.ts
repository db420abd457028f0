import { useCallback, useContext, useLayoutEffect, useMemo, useRef, useState, useSyncExternalStore } from 'react';
import type { Snapshot, Store } from '../../src/core.js';
import { LOADING, initialise, lacksState, orInitial } from '../binding.js';
import type { Fact } from '../views.js';
import { ConversationContext, useLayer } from './components.js';
import type { ReactTool } from './types.js';

function useConversation() {
  const conversation = useContext(ConversationContext);
  if (!conversation) throw new Error("Loquat's hooks work only inside a <ChatProvider> or a <Chat>.");
  return conversation;
}

/** The state of the conversation. With `select`, the component renders again only when that part of it changes. */
export function useSnapshot(): Snapshot;
export function useSnapshot<Part>(select: (snapshot: Snapshot) => Part): Part;
export function useSnapshot(select = (snapshot: Snapshot): unknown => snapshot) {
  const { source } = useConversation();
  const [read, readOnServer] = useMemo(() => {
    // React asks repeatedly, and `select` may make a new object each time.
    const cached = ({ snapshot }: typeof source) => {
      let last: { whole: Snapshot; part: unknown } | undefined;
      return () => {
        const whole = snapshot();
        if (last?.whole !== whole) last = { whole, part: select(whole) };
        return last.part;
      };
    };
    return [cached(source), cached(LOADING)];
  }, [source, select]);
  return useSyncExternalStore(source.subscribe, read, readOnServer);
}

/** The commonest commands, which wait for the WebAssembly, and the store with all of them once that has loaded. */
export function useChat(): Pick<Store, 'send' | 'stop' | 'retry' | 'hydrate'> & { store?: Store } {
  const { binding, store } = useConversation();
  const commands = useMemo<Pick<Store, 'send' | 'stop' | 'retry' | 'hydrate'>>(
    () => ({
      send: (text, extras) => binding.use((element) => element.send(text, extras)),
      stop: () => binding.use((element) => element.stop()),
      retry: () => binding.use((element) => element.retry()),
      hydrate: (history) => binding.use((element) => element.hydrate(history)),
    }),
    [binding],
  );
  return useMemo(() => ({ ...commands, store }), [commands, store]);
}

/** Offers the agent a tool while the component is mounted. Its functions see the latest render, so there is no list of dependencies. */
export function useFrontendTool<Args = any>({ name, ...tool }: ReactTool<Args> & { name: string }) {
  const { binding, places } = useConversation();
  useLayer(binding, places, { tools: { [name]: tool } });
}

/** Tells the agent a fact with each run, while the component is mounted. What is no string is sent as JSON. */
export function useAgentContext(fact: Fact) {
  const { binding, places } = useConversation();
  const latest = useRef(fact);
  useLayoutEffect(() => void (latest.current = fact));
  const [values] = useState({ context: () => [latest.current] });
  useLayer(binding, places, values);
}

type SetState<State> = (next: State | ((state: State) => State)) => void;

/** The state that is shared with the agent, like `useState`. A thread that has none gets `initial`. */
export function useSharedState<State>(initial: State): [State, SetState<State>] {
  const { binding } = useConversation();
  const [first] = useState(initial);
  const state = useSnapshot((snapshot) => orInitial(snapshot.state, first));
  const isDue = useSnapshot(lacksState);
  // It is also asked for at once, so that it comes before a message that waits for the WebAssembly.
  useLayoutEffect(() => binding.command((store) => initialise(store, first)), [binding, first, isDue]);
  const setState = useCallback<SetState<State>>(
    (next) => {
      const change = typeof next === 'function' ? (next as (state: State) => State) : () => next;
      binding.command((store) => store.setState(change(orInitial(store.snapshot().state, first))));
    },
    [binding, first],
  );
  return [state, setState];
}
