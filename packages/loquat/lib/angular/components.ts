import { ChangeDetectionStrategy, Component, Directive, inject, input, output, untracked } from '@angular/core';
import { FLAGS, TEXTS } from '../../generated/settings.js';
import type * as Elements from '../../src/loquat.js';
import { Binding, STARTING, namesAgent } from '../binding.js';
import { LoquatElement } from './element.js';
import { LOQUAT_TRANSPORT } from './providers.js';
import { LoquatStore } from './store.js';

const SHOWING = [...TEXTS, ...FLAGS].filter((name) => !STARTING.includes(name));

/** An element that can have a conversation of its own. */
@Directive()
export abstract class LoquatOwner<Element extends HTMLElement> extends LoquatElement<Element> {
  /** The conversation that it shows. Its content, and the components inside the conversation, can inject this. */
  readonly store = inject(LoquatStore);
  /** For `[(thread)]`. */
  readonly threadChange = output<string>();

  /** @internal */
  protected override connect() {
    const transport = namesAgent(this.given()) ? null : this.injector.get(LOQUAT_TRANSPORT, null);
    super.connect(untracked(this.store.binding), { transport });
  }

  /** @internal */
  protected override heard(name: string, event: CustomEvent) {
    super.heard(name, event);
    if (name === 'Thread') this.threadChange.emit(event.detail.threadId);
  }
}

/** A whole chat. It shows the conversation that is provided above it, unless each names an agent. */
@Component({
  selector: 'loquat-chat',
  template: '<ng-content />',
  providers: [{ provide: LoquatStore, useFactory: () => new LoquatStore() }],
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class LoquatChat extends LoquatOwner<Elements.LoquatChat> {
  /** For `[(open)]`. */
  readonly openChange = output<boolean>();

  readonly #outer = inject(LoquatStore, { skipSelf: true, optional: true });

  constructor() {
    super();
    // These are inputs too, and may be meant for the conversation above.
    if (this.#outer) STARTING.forEach((name) => this.element.removeAttribute(name));
  }

  /** @internal */
  protected override connect() {
    this.#outer?.open?.();
    const shared = this.#outer && untracked(this.#outer.binding);
    if (!shared?.element || !shared.admits(this.given())) return super.connect();
    const own = untracked(this.store.binding);
    this.store.binding.set(shared);
    this.supply(shared);
    this.hear(shared.element);
    this.element.store = shared.element;
    this.feed(own, () => Object.fromEntries(SHOWING.map((name) => [name, this.given()[name]])));
    own.attach(this.element);
  }

  /** @internal */
  protected override heard(name: string, event: CustomEvent) {
    super.heard(name, event);
    if (name === 'Toggle') this.openChange.emit(event.detail.open);
  }
}

/** A conversation of its own, for the pieces inside it. */
@Component({
  selector: 'loquat-provider',
  template: '<ng-content />',
  providers: [{ provide: LoquatStore, useFactory: () => new LoquatStore() }],
  changeDetection: ChangeDetectionStrategy.OnPush,
})
export class LoquatProvider extends LoquatOwner<Elements.LoquatProvider> {}

/** Markdown that may still be arriving. */
@Component({ selector: 'loquat-markdown', template: '', changeDetection: ChangeDetectionStrategy.OnPush })
export class LoquatMarkdown extends LoquatElement<Elements.LoquatMarkdown> {
  /** All of the markdown so far. */
  readonly text = input('');
}

/** One part of the conversation that is provided above it, or that `for` names. */
@Directive()
export abstract class LoquatPiece extends LoquatElement<Elements.LoquatPiece> {
  readonly #outer = inject(LoquatStore, { optional: true });

  /** @internal */
  protected override connect() {
    if (!this.#outer || this.element.hasAttribute('for')) return super.connect();
    this.#outer.open?.();
    const binding = new Binding();
    this.supply(binding);
    binding.attach(this.element);
    untracked(this.#outer.binding).use((owner) => (this.element.store = owner));
  }
}

/** The conversation. */
@Component({ selector: 'loquat-transcript', template: '<ng-content />', changeDetection: ChangeDetectionStrategy.OnPush })
export class LoquatTranscript extends LoquatPiece {}

/** The composer with its queue. */
@Component({ selector: 'loquat-composer', template: '<ng-content />', changeDetection: ChangeDetectionStrategy.OnPush })
export class LoquatComposer extends LoquatPiece {}

/** The suggested followups. */
@Component({ selector: 'loquat-followups', template: '<ng-content />', changeDetection: ChangeDetectionStrategy.OnPush })
export class LoquatFollowups extends LoquatPiece {}

/** The steps of the latest reply. */
@Component({ selector: 'loquat-thinking', template: '<ng-content />', changeDetection: ChangeDetectionStrategy.OnPush })
export class LoquatThinking extends LoquatPiece {}

/** The cards of the latest reply. */
@Component({ selector: 'loquat-cards', template: '<ng-content />', changeDetection: ChangeDetectionStrategy.OnPush })
export class LoquatCards extends LoquatPiece {}

/** The threads. */
@Component({ selector: 'loquat-rail', template: '<ng-content />', changeDetection: ChangeDetectionStrategy.OnPush })
export class LoquatRail extends LoquatPiece {}

/** A change that waits for a decision. */
@Component({ selector: 'loquat-proposal', template: '<ng-content />', changeDetection: ChangeDetectionStrategy.OnPush })
export class LoquatProposal extends LoquatPiece {}

/** Several of them, with "Accept all". */
@Component({ selector: 'loquat-proposals', template: '<ng-content />', changeDetection: ChangeDetectionStrategy.OnPush })
export class LoquatProposals extends LoquatPiece {}

/** The A2UI messages in `operations`. */
@Component({ selector: 'loquat-surface', template: '<ng-content />', changeDetection: ChangeDetectionStrategy.OnPush })
export class LoquatSurface extends LoquatPiece {}

/** The events, state and faults of the conversation, for a developer. */
@Component({ selector: 'loquat-inspector', template: '<ng-content />', changeDetection: ChangeDetectionStrategy.OnPush })
export class LoquatInspector extends LoquatPiece {}
