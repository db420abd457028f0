// Turns the components in a framework's settings into the renderers that the elements take.
import type { Values } from './binding.js';

type Path = (string | number)[];

export interface Mounted {
  update(props: any): void;
  unmount(): void;
  /** The settings may now have another component for it. */
  refresh(): void;
}

export interface Framework {
  /** The fields of an entry that the element knows by another name. */
  renamed: Record<string, string>;
  /** `view` gives the component that the settings have now. An A2UI component is a `control`. */
  mount(container: HTMLElement, props: any, view: () => any, isControl: boolean): Mounted;
  /** Calls a function of the host. */
  call(action: () => unknown): unknown;
}

const mapValues = (object: object | undefined, map: (name: string) => unknown) =>
  object && Object.fromEntries(Object.keys(object).map((name) => [name, map(name)]));

const isSchema = (value: unknown) => '~standard' in Object(value);

/** A component may be an object too, but no plain one. */
const isEntry = (value: any) => value?.constructor === Object && !value.$$typeof;

/** All that the element can tell of an adapted setting, whose functions only pass calls on. */
const signatureOf = (adapted: unknown) =>
  JSON.stringify(adapted, (_, part) => {
    if (typeof part === 'function' || isSchema(part)) return true;
    return part instanceof RegExp ? String(part) : part;
  });

/** A framework makes equal settings anew for each render. They are adapted to the same objects, so nothing is mounted again. */
export class Adapter {
  readonly #framework: Framework;
  #latest: Values = {};
  readonly #renderers = new Map<string, unknown>();
  readonly #mounted = new Set<Mounted>();
  readonly #adapted = new Map<string, { signature?: string; value: unknown }>();

  readonly #registries: Record<string, (given: any) => unknown> = {
    cards: () => this.#entries(['cards']),
    fences: () => this.#entries(['fences']),
    tools: () => this.#entries(['tools']),
    references: (list: unknown[]) => list.map((_, index) => this.#entry(['references', index])),
    catalog: (catalog) => ({
      ...catalog,
      components: this.#entries(['catalog', 'components']),
      functions: this.#entries(['catalog', 'functions']),
    }),
    transport: (transport) => (isEntry(transport) ? mapValues(transport, (name) => this.#field(['transport', name])) : undefined),
    handlers: (handlers) => mapValues(handlers, (name) => this.#field(['handlers', name])),
  };

  constructor(framework: Framework) {
    this.#framework = framework;
  }

  /** Gives the element's settings. */
  adapt(values: Values): Values {
    const [previous, adapted] = [this.#latest, { ...values }];
    let hasChanged = false;
    this.#latest = values;
    for (const [name, adapt] of Object.entries(this.#registries)) {
      if (!values[name]) continue;
      if (values[name] !== previous[name]) {
        const value = adapt(values[name]);
        const signature = signatureOf(value);
        if (signature !== this.#adapted.get(name)?.signature) this.#adapted.set(name, { signature, value });
        hasChanged = true;
      }
      adapted[name] = this.#adapted.get(name)?.value ?? values[name];
    }
    if (hasChanged) Array.from(this.#mounted).forEach((mounted) => mounted.refresh());
    return adapted;
  }

  #at(path: Path) {
    return path.reduce((value: any, step) => value?.[step], this.#latest);
  }

  #entries(path: Path) {
    return mapValues(this.#at(path), (name) => this.#entry([...path, name]));
  }

  #entry(path: Path) {
    const entry = this.#at(path);
    if (!isEntry(entry)) return this.#renderer(path);
    return Object.fromEntries(
      Object.keys(entry).map((field) => {
        const name = this.#framework.renamed[field] ?? field;
        return [name, name === 'render' ? this.#renderer([...path, field]) : this.#field([...path, field])];
      }),
    );
  }

  #field(path: Path) {
    const value = this.#at(path);
    if (isSchema(value)) return Object.defineProperty({}, '~standard', { get: () => this.#at(path)?.['~standard'] });
    if (typeof value !== 'function') return value;
    return (...given: unknown[]) => this.#framework.call(() => Reflect.apply(this.#at(path), this.#at(path.slice(0, -1)), given));
  }

  #renderer(path: Path) {
    if (!this.#at(path)) return undefined;
    const key = JSON.stringify(path);
    const render = (container: HTMLElement, props: unknown) => {
      const mounted = this.#framework.mount(container, props, () => this.#at(path), path[0] === 'catalog');
      this.#mounted.add(mounted);
      return { update: mounted.update, unmount: () => (this.#mounted.delete(mounted), mounted.unmount()) };
    };
    return this.#renderers.get(key) ?? this.#renderers.set(key, render).get(key);
  }
}

/** What an A2UI component does to its surface. */
export function controlsOf(container: HTMLElement) {
  const emit = (name: string, detail: unknown) => void container.dispatchEvent(new CustomEvent(name, { bubbles: true, detail }));
  return {
    input: (value: unknown) => emit('loquat-input', value),
    press: (label?: unknown) => emit('loquat-press', typeof label === 'string' ? label : undefined),
  };
}
