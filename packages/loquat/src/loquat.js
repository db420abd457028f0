// Defines the elements and loads the WebAssembly behind them. All behaviour is in Rust.

/**
 * What a host's renderer returns in order to be kept up to date. Without `update`, the renderer is
 * unmounted and mounted again on each change.
 * @template Props
 * @typedef {{ update?(props: Props): void, unmount?(): void } | void} Mounted
 */
/**
 * Draws into `container`, a child of the element in the page's own DOM.
 * @template Props
 * @typedef {(container: HTMLElement, props: Props) => Mounted<Props>} Renderer
 */
/** @typedef {{ language: string, code: string, closed: boolean }} Fence */
/** @import { Controller } from './runtime/loquat_ui.js' */
/** @import { History, Options, Store } from './core.js' */

/** @type {Record<string, () => Promise<{ default(): Promise<unknown> }>>} */
const lazyModules = {
  highlight: () => import('./runtime/loquat_highlight.js'),
  math: () => import('./runtime/loquat_math.js'),
};

/** @param {string} name */
async function loadModule(name) {
  const module = await lazyModules[name]();
  await module.default();
  return module;
}

/** @type {{ createScriptURL(url: string): string } | undefined} */
let workerPolicy;

/** @param {WebAssembly.Module} module */
function startWorker(module) {
  const { href, origin } = new URL('./runtime/worker.js', import.meta.url);
  if (origin !== location.origin) return undefined;
  workerPolicy ??= Reflect.get(globalThis, 'trustedTypes')?.createPolicy('loquat', { createScriptURL: () => href });
  const worker = new Worker(workerPolicy?.createScriptURL(href) ?? href, { type: 'module' });
  worker.postMessage(module, []);
  return worker;
}

const wasmUrl = new URL('./runtime/loquat_ui_bg.wasm', import.meta.url);

async function load() {
  const [module, runtime] = await Promise.all([
    WebAssembly.compileStreaming(fetch(wasmUrl)),
    import('./runtime/loquat_ui.js'),
  ]);
  runtime.initSync({ module });
  runtime.start(loadModule, () => startWorker(module));
  return runtime;
}

const loading = load();

/** @type {Awaited<typeof loading> | undefined} */
let runtime;

/** Resolves once the elements are working. They keep what they are given until then. */
export const ready = loading.then(
  (loaded) => {
    runtime = loaded;
  },
  (cause) => {
    throw new Error(`Loquat could not load ${wasmUrl}: ${cause.message}`, { cause });
  },
);

/**
 * Half of a surrogate pair cannot cross into WebAssembly, so it waits for its other half.
 * @param {string} text
 */
const whole = (text) => (/[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(0, -1) : text);

/** The chat's properties that are also attributes. */
const REFLECTED = {
  endpoint: 'endpoint', protocol: 'protocol', credentials: 'credentials', cancel: 'cancel', silenceTimeout: 'silence-timeout',
};

/**
 * Reads an element's properties without keeping it alive: the garbage collector cannot free what
 * WebAssembly holds.
 * @param {WeakRef<HTMLElement>} element
 */
const weakView = (element) => new Proxy({}, { get: (_, name) => Reflect.get(element.deref() ?? {}, name) });

class LoquatElement extends HTMLElement {
  /** @type {Controller | undefined} */
  #controller;
  /** @type {((controller: Controller) => void)[]} */
  #waiting = [];
  /** @type {Record<string, Renderer<Fence>>} */
  #fences = {};

  constructor() {
    super();
    this.attachShadow({ mode: 'open' });
    if (runtime) return;
    ready.then(
      () => this.use(() => {}),
      (error) => {
        this.shadowRoot?.prepend(error.message);
        console.error(error);
      },
    );
  }

  /** The host's own renderers for fenced blocks, by language. */
  get fences() {
    return this.#fences;
  }

  set fences(renderers) {
    this.#fences = renderers;
    this.tell('fences');
  }

  connectedCallback() {
    // A property that was set before the element was defined hides its accessor.
    for (const name of ['fences', 'text', 'streaming', ...Object.keys(REFLECTED)]) {
      if (!Object.hasOwn(this, name)) continue;
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.tell('connected');
  }

  disconnectedCallback() {
    // Moving an element disconnects it for a moment, and must not end its run.
    queueMicrotask(() => this.isConnected || this.tell('disconnected'));
  }

  /** @param {string} name */
  attributeChangedCallback(name) {
    this.tell(name);
  }

  /**
   * @protected
   * @param {string} name
   * @param {unknown} [value]
   */
  tell(name, value) {
    this.use((controller) => controller.tell(this, name, value));
  }

  /**
   * Runs `call` now or, in order, once the WebAssembly has loaded.
   * @protected
   * @param {(controller: Controller) => void} call
   */
  use(call) {
    if (runtime) return call(this.#deliver(runtime));
    return void this.#waiting.push(call);
  }

  /** @param {NonNullable<typeof runtime>} loaded */
  #deliver(loaded) {
    const controller = (this.#controller ??= new loaded.Controller(this.localName));
    for (const call of this.#waiting.splice(0)) {
      try {
        call(controller);
      } catch (error) {
        reportError(error);
      }
    }
    return controller;
  }
}

/** A conversation with an agent. It is its own {@link Options}. */
export class LoquatChat extends LoquatElement {
  static observedAttributes = ['prompts', 'placeholder', 'allow-urls'];

  static {
    for (const [property, attribute] of Object.entries(REFLECTED)) {
      Object.defineProperty(this.prototype, property, {
        get() {
          return this.getAttribute(attribute) ?? undefined;
        },
        set(value) {
          if (value === undefined || value === null) this.removeAttribute(attribute);
          else this.setAttribute(attribute, value);
        },
      });
    }
    // Frameworks pass an object as a property only if they find one of that name.
    Object.assign(this.prototype, { transport: undefined, headers: undefined, body: undefined });
  }

  /** @type {Store | undefined} */
  #store;

  constructor() {
    super();
    this.tell('options', weakView(new WeakRef(this)));
  }

  /** The chat's state and commands, once {@link ready} has resolved. */
  get store() {
    if (runtime) this.#command(() => {});
    return this.#store;
  }

  connectedCallback() {
    if (!runtime && !this.shadowRoot?.firstChild) this.#showStandIn();
    super.connectedCallback();
  }

  /** Lets a person write and send while the WebAssembly is on its way. The real composer takes over. */
  #showStandIn() {
    const [frame, footer, composer] = ['frame', 'footer', 'composer'].map((className) =>
      Object.assign(document.createElement('div'), { className, part: className }));
    const input = Object.assign(document.createElement('textarea'), {
      className: 'input', part: 'input', rows: 1, ariaLabel: 'Message', placeholder: this.getAttribute('placeholder') ?? 'Ask anything…',
    });
    input.addEventListener('keydown', (event) => {
      if (event.keyCode !== 13 || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (!input.value.trim()) return;
      // The text stays in view until it can go, and stays for good if loading fails.
      frame.append(Object.assign(document.createElement('p'), { className: 'column', textContent: input.value }));
      this.send(input.value);
      input.value = '';
    });
    const styles = new CSSStyleSheet();
    styles.replaceSync('/* shell styles */');
    footer.appendChild(composer).append(input);
    this.shadowRoot?.adoptedStyleSheets.push(styles);
    this.shadowRoot?.append(frame, footer);
  }

  /** @param {(store: Store) => void} command */
  #command(command) {
    this.use((controller) => command((this.#store ??= /** @type {Store} */ (controller.store()))));
  }

  /** @type {Store['send']} */
  send(text, extras) {
    this.tell('follow');
    this.#command((store) => store.send(text, extras));
  }

  /** @type {Store['stop']} */
  stop() {
    this.#command((store) => store.stop());
  }

  /** @type {Store['retry']} */
  retry() {
    this.tell('follow');
    this.#command((store) => store.retry());
  }

  /** @param {History} history */
  hydrate(history) {
    this.#command((store) => store.hydrate(history));
  }
}

/** Markdown that may still be arriving. */
export class LoquatMarkdown extends LoquatElement {
  static observedAttributes = ['streaming', 'allow-urls'];

  #text = '';
  #held = '';

  /** All of the markdown so far. */
  get text() {
    return this.#text;
  }

  set text(text) {
    this.#text = String(text ?? '');
    const sent = whole(this.#text);
    this.#held = this.#text.slice(sent.length);
    this.tell('text', sent);
  }

  /** Whether more text may come. Until it is cleared, unfinished syntax is hidden. */
  get streaming() {
    return this.hasAttribute('streaming');
  }

  set streaming(streaming) {
    this.toggleAttribute('streaming', Boolean(streaming));
  }

  /**
   * Appends to the text.
   * @param {string} delta
   */
  push(delta) {
    this.#text += delta;
    const unsent = this.#held + delta;
    const sent = whole(unsent);
    this.#held = unsent.slice(sent.length);
    this.tell('push', sent);
  }
}

for (const [name, element] of Object.entries({ 'loquat-chat': LoquatChat, 'loquat-markdown': LoquatMarkdown })) {
  if (!customElements.get(name)) customElements.define(name, element);
}
