// What the components share. Each is the custom element itself, so CSS, `slot` and `::part` work as they do there.
import { DestroyRef, Directive, ElementRef, Injector, type OnInit, computed, contentChildren, effect, inject, untracked } from '@angular/core';
import { LoquatInputs } from '../../generated/inputs.js';
import { Binding, NAMES, type Values, listen } from '../binding.js';
import { LOQUAT_CONFIRM, SETTINGS, inBrowser } from './providers.js';
import { LoquatCard, LoquatTool } from './templates.js';
import { adapterFor } from './views.js';

/** What an element with no part in the provided conversation still takes from its settings. */
const INHERITED = ['cards', 'fences', 'tools', 'references', 'taskReferences', 'catalog', 'handlers', 'strings', 'confirm', 'allowUrls', 'historyWindow'];

const orNone = (entries: [string, unknown][]) => (entries.length > 0 ? Object.fromEntries(entries) : undefined);

@Directive()
export abstract class LoquatElement<Element extends HTMLElement> extends LoquatInputs implements OnInit {
  /** The custom element. */
  readonly element: Element = inject(ElementRef).nativeElement;

  private readonly cardTemplates = contentChildren(LoquatCard, { descendants: true });
  private readonly toolTemplates = contentChildren(LoquatTool, { descendants: true });

  /** @internal */
  protected readonly injector = inject(Injector);
  /** @internal */
  protected readonly given = computed<Values>(() => Object.fromEntries(NAMES.map((name) => [name, (this as Values)[name]?.()])));

  readonly #destroyed = inject(DestroyRef);
  readonly #templates = computed<Values>(() => ({
    cards: orNone(this.cardTemplates().map((card) => [card.loquatCard(), card.template])),
    tools: orNone(this.toolTemplates().map((tool) => [tool.loquatTool(), { component: tool.template }])),
  }));

  ngOnInit() {
    if (!inBrowser()) return;
    this.hear(this.element);
    this.connect();
  }

  /**
   * Gives the element its settings, with what it takes from the providers.
   * @internal
   */
  protected connect(binding = new Binding(), defaults: Values = {}) {
    const settings: Values = { confirm: this.injector.get(LOQUAT_CONFIRM, null), ...this.injector.get(SETTINGS, null) };
    const inherited = { ...Object.fromEntries(INHERITED.map((name) => [name, settings[name]])), ...defaults };
    this.feed(binding, () => inherited);
    this.supply(binding);
    binding.attach(this.element);
  }

  /**
   * Adds the inputs and templates to `binding`.
   * @internal
   */
  protected supply(binding: Binding) {
    this.feed(binding, this.given);
    this.feed(binding, this.#templates, false);
  }

  /**
   * Keeps `binding` supplied with `values`, which must wait if their own inputs are not set yet.
   * @internal
   */
  protected feed(binding: Binding, values: () => Values, atOnce = true) {
    const adapter = adapterFor(this.injector);
    const set = (latest: Values) => untracked(() => binding.set(adapter, adapter.adapt(latest)));
    if (atOnce) set(values());
    effect(() => set(values()), { injector: this.injector });
    // An element that is going need not be drawn anew without its settings.
    this.#destroyed.onDestroy(() => Object.is(binding.element, this.element) || untracked(() => binding.delete(adapter)));
  }

  /** @internal */
  protected hear(target: EventTarget) {
    this.#destroyed.onDestroy(listen(target, (name, event) => this.heard(name, event)));
  }

  /** @internal */
  protected heard(name: string, event: CustomEvent) {
    (this as Values)[`loquat${name}`].emit(event);
  }
}
