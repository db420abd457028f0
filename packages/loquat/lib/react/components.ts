import {
  type ReactNode, type Ref, type RefObject,
  createContext, createElement, useContext, useEffect, useImperativeHandle, useLayoutEffect, useMemo, useRef, useState, useSyncExternalStore,
} from 'react';
import { EVENTS, FLAGS, TEXTS } from '../../generated/settings.js';
import type { Store } from '../../src/core.js';
import { Adapter } from '../adapter.js';
import { Binding, LOADING, NAMES, STARTING, type Source, type Values, awaitStore, listen, namesAgent } from '../binding.js';
import { Places, Portals } from './portals.js';
import type { ChatProps, ChatProviderProps, MarkdownProps, PieceProps } from './types.js';

/** @internal */
export interface Conversation {
  binding: Binding;
  places: Places;
  source: Source;
  store?: Store;
  /** Whether its provider names an agent. A chat's own conversation has no provider, and no other chat joins it. */
  provider?: 'with-agent' | 'without-agent';
}

/** @internal */
export const ConversationContext = createContext<Conversation | undefined>(undefined);

const ATTRIBUTES = new Set<string>([...TEXTS, ...FLAGS]);
const OWN = new Set([...NAMES, ...Object.values(EVENTS).map((name) => `on${name}`), 'ref', 'store', 'children']);

const only = (props: Values, keeps: (name: string) => boolean) => Object.fromEntries(Object.entries(props).filter(([name]) => keeps(name)));

/** What React itself writes, so that it is in a server's HTML too. */
const attributesOf = (props: Values) =>
  Object.fromEntries(
    Object.entries(only(props, (name) => ATTRIBUTES.has(name) || !OWN.has(name))).map(([name, value]) =>
      [ATTRIBUTES.has(name) ? name.replace(/[A-Z]/g, '-$&').toLowerCase() : name, value]),
  );

/**
 * Adds `values` to an element's settings for as long as the component is mounted.
 * @internal
 */
export function useLayer(binding: Binding, places: Places, values: Values) {
  const adapter = useMemo(() => new Adapter(places), [places]);
  useLayoutEffect(() => binding.set(adapter, adapter.adapt(values)));
  // Not a layout effect, which also ends while a Suspense boundary hides the component.
  useEffect(() => () => binding.delete(adapter), [binding, adapter]);
}

function useListeners(props: Values, node: RefObject<HTMLElement | null>, owner?: Binding) {
  const latest = useRef(props);
  useLayoutEffect(() => void (latest.current = props));
  useLayoutEffect(() => {
    const targets = [node.current, owner?.element].filter((target) => target instanceof EventTarget);
    const stops = targets.map((target) => listen(target, (name, event) => latest.current[`on${name}`]?.(event.detail, event)));
    return () => stops.forEach((stop) => stop());
  }, [node, owner]);
}

interface HostProps {
  tag: string;
  props: Values;
  /** The element's own, if its maker needs them. */
  parts?: Pick<Conversation, 'binding' | 'places'>;
  /** Takes the settings in the element's place, and has the store that the element shows. */
  owner?: Binding;
  store?: Store | HTMLElement;
}

const useParts = () => useState(() => ({ binding: new Binding(), places: new Places() }))[0];

/** Any of the elements. */
function Host({ tag, props, parts, owner, store }: HostProps) {
  const own = useParts();
  const { binding, places } = parts ?? own;
  const node = useRef<HTMLElement>(null);
  // A chat may override what its provider names, which must then come back.
  useLayer(owner ?? binding, places, owner || tag === 'loquat-provider' ? props : only(props, (name) => !ATTRIBUTES.has(name)));
  useLayoutEffect(() => {
    if (!node.current) return;
    binding.attach(node.current);
    const shown = owner?.element ?? store;
    if (shown) Reflect.set(node.current, 'store', shown);
  }, [binding, owner, store]);
  useListeners(props, node, owner);
  useImperativeHandle(props.ref as Ref<HTMLElement>, () => node.current as HTMLElement, []);
  // A server's HTML must not have the agent asked before the headers are there.
  const isHydrated = useSyncExternalStore(LOADING.subscribe, () => true, () => false);
  const waits = !isHydrated && (props.headers || props.transport);
  const attributes = attributesOf(owner || waits ? only(props, (name) => !STARTING.includes(name)) : props);
  return createElement(tag, { ...attributes, ref: node }, props.children, createElement(Portals, { places }));
}

function useOwnConversation(provider?: Conversation['provider']): Conversation {
  const parts = useParts();
  const [loaded, setLoaded] = useState<{ source: Source; store?: Store }>({ source: LOADING });
  useLayoutEffect(() => {
    const { element } = parts.binding;
    return element && awaitStore(element, (source, store) => setLoaded({ source, store }));
  }, [parts]);
  return useMemo(() => ({ ...parts, ...loaded, provider }), [parts, loaded, provider]);
}

/** One conversation, for the hooks, pieces and chats inside it. It draws nothing itself. */
export function ChatProvider({ children, ...props }: ChatProviderProps): ReactNode {
  const conversation = useOwnConversation(namesAgent(props) ? 'with-agent' : 'without-agent');
  const frame = useRef<HTMLElement>(null);
  useListeners(props, frame);
  const settings = { ...only(props, (name) => NAMES.includes(name) || name === 'ref'), hidden: true };
  // The children are beside the element, in which they would not show until the WebAssembly has loaded.
  const element = createElement(Host, { tag: 'loquat-provider', props: settings, parts: conversation });
  const content = createElement('div', { ref: frame, style: { display: 'contents' } }, element, children);
  return createElement(ConversationContext, { value: conversation }, content);
}

function OwnChat(props: ChatProps) {
  const conversation = useOwnConversation();
  return createElement(ConversationContext, { value: conversation }, createElement(Host, { tag: 'loquat-chat', props, parts: conversation }));
}

/** A whole chat. Inside a {@link ChatProvider} it shows that conversation, unless each names an agent. */
export function Chat(props: ChatProps): ReactNode {
  const outer = useContext(ConversationContext);
  const [joins] = useState(() => outer?.provider && outer.binding.admits(props, outer.provider === 'with-agent'));
  return outer && joins ? createElement(Host, { tag: 'loquat-chat', props, owner: outer.binding }) : createElement(OwnChat, props);
}

/** Markdown that may still be arriving. */
export function Markdown(props: MarkdownProps): ReactNode {
  return createElement(Host, { tag: 'loquat-markdown', props });
}

/** @internal */
export const piece = (tag: string) =>
  function Piece(props: PieceProps): ReactNode {
    const outer = useContext(ConversationContext);
    return createElement(Host, { tag, props, store: props.store ?? outer?.store });
  };
