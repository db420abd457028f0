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
/** @typedef {import('./runtime/loquat_ui.js').Controller} Controller */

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
  await runtime.default({ module_or_path: module });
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

class LoquatElement extends HTMLElement {
  /** @type {Controller | undefined} */
  #controller;
  /** @type {[string, unknown][]} */
  #waiting = [];
  /** @type {Record<string, Renderer<Fence>>} */
  #fences = {};

  constructor() {
    super();
    this.attachShadow({ mode: 'open' });
    if (runtime) return;
    ready.then(
      () => this.#deliver(),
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
    for (const name of ['fences', 'text', 'streaming']) {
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
    this.#waiting.push([name, value]);
    this.#deliver();
  }

  #deliver() {
    if (!runtime) return;
    this.#controller ??= new runtime.Controller(this.localName);
    for (const [name, value] of this.#waiting.splice(0)) this.#controller.tell(this, name, value);
  }
}

/** A conversation with an agent. */
export class LoquatChat extends LoquatElement {
  static observedAttributes = ['endpoint', 'protocol', 'prompts', 'placeholder', 'allow-urls'];

  connectedCallback() {
    if (!runtime && !this.shadowRoot?.firstChild) this.#showStandIn();
    super.connectedCallback();
  }

  /** Lets a person write and send while the WebAssembly is on its way. The real composer takes over. */
  #showStandIn() {
    const [frame, footer, composer] = ['frame', 'footer', 'composer'].map((className) =>
      Object.assign(document.createElement('div'), { className, part: className }));
    const input = Object.assign(document.createElement('textarea'), {
      className: 'input', part: 'input', rows: 1, ariaLabel: 'Message', placeholder: this.getAttribute('placeholder') ?? '',
    });
    input.addEventListener('keydown', (event) => {
      if (event.keyCode !== 13 || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      // The text stays in view until it can go, and stays for good if loading fails.
      this.tell('submit');
    });
    const styles = new CSSStyleSheet();
    styles.replaceSync('/* shell styles */');
    footer.appendChild(composer).append(input);
    this.shadowRoot?.adoptedStyleSheets.push(styles);
    this.shadowRoot?.append(frame, footer);
  }

  /**
   * Sends a message, or queues it during a run.
   * @param {string} text
   */
  send(text) {
    this.tell('send', String(text));
  }

  /** Stops the run and keeps the answer so far. */
  stop() {
    this.tell('stop');
  }

  /** Runs the latest turn again. */
  retry() {
    this.tell('retry');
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
