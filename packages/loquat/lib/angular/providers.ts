import { DOCUMENT, DestroyRef, InjectionToken, Injector, type Provider, effect, inject, untracked } from '@angular/core';
import type { Transport } from '../../src/core.js';
import { namesAgent } from '../binding.js';
import { LoquatStore } from './store.js';
import type { LoquatSettings } from './types.js';
import { adapterFor } from './views.js';

/** Your own way to the agent, such as a service that uses `HttpClient`. */
export const LOQUAT_TRANSPORT = new InjectionToken<Transport>('LOQUAT_TRANSPORT');

/** Asks before a thread is deleted, in place of Loquat's own dialog. */
export const LOQUAT_CONFIRM = new InjectionToken<NonNullable<LoquatSettings['confirm']>>('LOQUAT_CONFIRM');

/**
 * What `provideLoquat` was given.
 * @internal
 */
export const SETTINGS = new InjectionToken<LoquatSettings>('Loquat settings');

/** @internal */
export const inBrowser = () => 'customElements' in globalThis;

/** A conversation that lasts as long as its injector, whatever views come and go. */
function sharedStore() {
  const [store, injector, page] = [new LoquatStore(), inject(Injector), inject(DOCUMENT)];
  const binding = untracked(store.binding);
  const settingsLayer = {};
  binding.set(settingsLayer, {});
  // Not at once, since what the settings inject may itself inject the store.
  store.open = () => {
    if (binding.element || !inBrowser()) return;
    const settings = injector.get(SETTINGS);
    const transport = namesAgent(settings) ? null : injector.get(LOQUAT_TRANSPORT, null);
    const injected = { transport, confirm: injector.get(LOQUAT_CONFIRM, null) };
    binding.set(settingsLayer, adapterFor(injector).adapt({ ...injected, ...settings }));
    const element = Object.assign(page.createElement('loquat-provider'), { hidden: true });
    binding.attach(element);
    page.body.append(element);
  };
  effect(() => untracked(() => store.open?.()));
  inject(DestroyRef).onDestroy(() => binding.element?.remove());
  return store;
}

/**
 * One conversation, as a {@link LoquatStore}, for the application, a route or a component.
 * @param settings Or a function that gives them, which may call `inject`.
 */
export function provideLoquat(settings: LoquatSettings | (() => LoquatSettings) = {}): Provider[] {
  return [
    { provide: SETTINGS, useFactory: typeof settings === 'function' ? settings : () => settings },
    { provide: LoquatStore, useFactory: sharedStore },
  ];
}
