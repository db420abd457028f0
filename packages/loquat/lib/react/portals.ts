// Draws the host's components in the places that the element offers, as portals, so they keep their context.
import { Component, type ReactNode, Suspense, createElement, memo, useSyncExternalStore } from 'react';
import { createPortal } from 'react-dom';
import { type Framework, controlsOf } from '../adapter.js';

/** A value that React can watch. */
class Cell<Value> {
  #value: Value;
  readonly #listeners = new Set<() => void>();

  constructor(value: Value) {
    this.#value = value;
  }

  readonly get = () => this.#value;

  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  set(value: Value) {
    this.#value = value;
    this.#listeners.forEach((listener) => listener());
  }
}

const useCell = <Value>({ subscribe, get }: Cell<Value>) => useSyncExternalStore(subscribe, get, get);

interface Place {
  key: number;
  node: HTMLElement;
  view: () => any;
  props: Cell<any>;
  controls?: object;
}

/** The places of one React component's views. */
export class Places implements Framework {
  readonly renamed = {};
  readonly all = new Cell<Place[]>([]);
  #made = 0;

  mount(container: HTMLElement, props: unknown, view: () => unknown, isControl: boolean) {
    // The element empties its container at once, and React would then miss the nodes that it removes later.
    const node = container.appendChild(document.createElement(container.localName));
    node.style.display = 'contents';
    const { input, press } = controlsOf(container);
    const controls = isControl ? { onChange: input, onPress: press } : undefined;
    const place: Place = { key: this.#made++, node, view, controls, props: new Cell(props) };
    this.all.set([...this.all.get(), place]);
    return {
      update: (next: unknown) => place.props.set(next),
      refresh: () => place.props.set({ ...place.props.get() }),
      unmount: () => this.all.set(this.all.get().filter((other) => other !== place)),
    };
  }

  call(action: () => unknown) {
    return action();
  }
}

/** A view that throws takes down only itself. The reader gets what it was to show as text, until that changes. */
class Boundary extends Component<{ props: any; children?: ReactNode }, { props?: unknown; hasFailed?: boolean }> {
  override state = { props: undefined, hasFailed: false };

  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  static getDerivedStateFromProps({ props }: { props: unknown }, state: { props: unknown }) {
    return props === state.props ? null : { props, hasFailed: false };
  }

  override render() {
    if (!this.state.hasFailed) return this.props.children;
    const { token, code, data, args } = this.props.props;
    const shown = token ?? code ?? data ?? args;
    return createElement(token ? 'span' : 'pre', null, typeof shown === 'string' ? shown : JSON.stringify(shown));
  }
}

/** A function that is written in place is a new one for each render, which as a component would lose its state. */
const isInline = (view: any) => typeof view === 'function' && !view.prototype?.isReactComponent && !/^[A-Z]/.test(view.name);

const Inline = ({ view, props }: { view: (props: unknown) => ReactNode; props: unknown }) => view(props);

const Portal = memo(function Portal({ place }: { place: Place }) {
  const [view, given] = [place.view(), useCell(place.props)];
  if (!view) return null;
  // An agent chooses the properties of an A2UI component, and must not choose these.
  const { key: _key, ref: _ref, dangerouslySetInnerHTML: _html, ...plain } = given ?? {};
  const props = { ...plain, ...place.controls };
  const drawn = isInline(view) ? createElement(Inline, { key: String(view), view, props }) : createElement(view, props);
  return createPortal(createElement(Boundary, { props }, createElement(Suspense, null, drawn)), place.node);
});

export const Portals = memo(function Portals({ places }: { places: Places }) {
  return useCell(places.all).map((place) => createElement(Portal, { key: place.key, place }));
});
