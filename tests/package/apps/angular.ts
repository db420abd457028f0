// Pages that use each part of `loquat/angular`. A test starts one by name.
import '@angular/compiler';
import {
  type ApplicationRef, Component, type EnvironmentProviders, Injectable, InjectionToken, type Provider, type Type, inject, input, model, output, signal, viewChild,
} from '@angular/core';
import { type BootstrapContext, bootstrapApplication } from '@angular/platform-browser';
import {
  LOQUAT_CONFIRM, LOQUAT_TRANSPORT, LoquatCard, LoquatChat, LoquatComposer, LoquatMarkdown, LoquatStore, LoquatTool, LoquatTranscript,
  type Transport, injectSharedState, provideLoquat, registerAgentContext, registerFrontendTool,
} from 'loquat/angular';

const UNIT = new InjectionToken<string>('unit');
const shows = signal(true);
const heard: unknown[] = [];
let drawn = () => {};

@Component({ template: '<button (click)="clicks.set(clicks() + 1)">{{ data().value }} {{ unit }} {{ clicks() }} of {{ store.messages().length }}</button>' })
class Weight {
  readonly data = input.required<{ value: number }>();
  readonly clicks = signal(0);
  readonly unit = inject(UNIT);
  readonly store = inject(LoquatStore);

  constructor() {
    drawn();
  }
}

@Component({ selector: 'test-task', template: '<i>Task {{ token() }}</i>' })
class Task {
  readonly token = input('');
}

@Component({ selector: 'test-dial', template: '<button (click)="value.set(value() + 1)">{{ label() }} {{ value() }}</button><button (click)="press.emit()">Save</button>' })
class Dial {
  readonly label = input('Dial');
  readonly value = model(0);
  readonly press = output();
}

@Component({
  selector: 'test-page',
  imports: [LoquatChat, LoquatCard, LoquatTool],
  providers: [{ provide: UNIT, useValue: 'kg' }],
  template: `
    <loquat-chat endpoint="/agent" [cards]="cards" [references]="references" [catalog]="catalog">
      <ng-template loquatCard="note" let-data let-id="messageId">@if (shows()) {<b>{{ data.text }} in {{ id }}</b>}</ng-template>
      @if (shows()) {
        <ng-template loquatTool="look" let-args let-status="status"><u>{{ args.at }} is {{ status }}</u></ng-template>
      } @else {
        <ng-template loquatTool="look" let-args>Only {{ args.at }}</ng-template>
      }
    </loquat-chat>
  `,
})
class Views {
  readonly shows = shows;
  readonly cards = { weight: Weight };
  readonly references = [{ id: 'task', pattern: /T-\d+/, component: Task }];
  readonly catalog = { components: { Dial: { component: Dial } } };
}

@Component({ selector: 'test-counter', template: '<button (click)="press()">{{ count() }} {{ state().fruit }}</button>' })
class Counter {
  readonly count = signal(0);
  readonly state = injectSharedState({ fruit: 'fig' });

  constructor() {
    registerAgentContext(() => ({ description: 'Count', value: { count: this.count() } }));
    registerFrontendTool<{ more: number }>({ name: 'add', description: 'Adds', handler: ({ more }) => `${this.count() + more} ${inject(UNIT)}` });
  }

  press() {
    this.count.update((count) => count + 1);
    this.state.update(({ fruit }) => ({ fruit: `${fruit}s` }));
  }
}

@Component({
  selector: 'test-page',
  imports: [Counter, LoquatChat, LoquatMarkdown],
  template: `
    <output>{{ store.phase() }} {{ store.messages().length }}</output>
    <loquat-markdown [text]="'**' + store.phase() + '**'" />
    @if (shows()) {
      <test-counter />
      <loquat-chat endpoint="/agent" placeholder="Shared" [headers]="{ 'x-key': '1' }" (loquatCustom)="heard.push($event.detail)" />
    } @else {
      <loquat-chat endpoint="/other" />
    }
  `,
})
class Shared {
  readonly shows = shows;
  readonly heard = heard;
  readonly store = inject(LoquatStore);
}

@Injectable({ providedIn: 'root' })
class Echo implements Transport {
  readonly store = inject(LoquatStore);

  async streamTurn(...[{ text }, onFrame]: Parameters<Transport['streamTurn']>) {
    onFrame({ type: 'message', text: `Echo ${text}` });
    onFrame({ type: 'done', turnId: text });
  }
}

@Component({
  selector: 'test-page',
  imports: [LoquatChat, LoquatComposer, LoquatTranscript],
  template: `
    <loquat-transcript /><loquat-composer /><output>{{ open() }}</output>
    <loquat-chat endpoint="/agent" layout="popup" [(open)]="open" />
  `,
})
class Pieces {
  readonly open = signal(true);

  constructor() {
    inject(LoquatStore).send('Early');
  }
}

@Component({
  selector: 'test-page',
  imports: [LoquatChat],
  providers: [{ provide: UNIT, useValue: 'kg' }],
  template: '@if (shows()) {<loquat-chat endpoint="/agent" [cards]="cards" />}',
})
class Cycle {
  readonly shows = shows;
  readonly cards = { weight: Weight };
  readonly chat = viewChild(LoquatChat);
}

const PAGES: Record<string, [Type<unknown>, Provider[]]> = {
  views: [Views, []],
  shared: [Shared, [provideLoquat(), { provide: UNIT, useValue: 'lb' }]],
  pieces: [Pieces, [provideLoquat(), { provide: LOQUAT_TRANSPORT, useExisting: Echo }, { provide: LOQUAT_CONFIRM, useValue: () => 'asked' }]],
  cycle: [Cycle, []],
};

let app: ApplicationRef;

async function cycle(count: number) {
  const show = (isShown: boolean) => (shows.set(isShown), app.tick());
  for (let round = 0; round < count; round++) {
    show(true);
    await new Promise<void>((resolve) => {
      drawn = resolve;
      app.components[0].instance.chat().store.hydrate([{ id: 'a', role: 'activity', activityType: 'weight', content: { value: 1 } }]);
    });
    show(false);
    await new Promise((resolve) => void setTimeout(resolve));
  }
}

async function start(name: string, context?: BootstrapContext, more: EnvironmentProviders[] = []) {
  app = await bootstrapApplication(PAGES[name][0], { providers: [PAGES[name][1], more] }, context);
  return app;
}

Object.assign(globalThis, { cycle, kit: { start, shows, heard } });
