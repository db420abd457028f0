// The chat's tooltips, lightbox and stick-to-bottom, for a page's own content. All behaviour is in Rust.

import { ready } from './loquat.js';

/** @typedef {{ src: string, alt?: string }} Picture */

/** @type {typeof import('./runtime/loquat_ui.js') | undefined} */
let runtime;

/**
 * @param {Element} target
 * @param {{ type: string }} request
 */
function ask(target, request) {
  if (runtime) return runtime.overlay(target, request);
  const loaded = ready.then(async () => (runtime = await import('./runtime/loquat_ui.js')));
  return void loaded.then(({ overlay }) => overlay(target, request));
}

/**
 * Gives what is inside `root`, now or later, a tooltip if it has `data-tooltip`, and a lightbox if it has
 * `data-lightbox`.
 * @param {Element | Document | ShadowRoot} root
 * @returns {() => void} Undoes that.
 */
export function enhance(root) {
  const stopping = new AbortController();
  /** @param {Event} event */
  const pass = (event) => {
    const target = /** @type {Element} */ (event.target).closest?.('[data-tooltip], [data-lightbox]');
    if (target) ask(target, event);
  };
  for (const type of ['pointerover', 'focusin', 'click', 'keydown']) root.addEventListener(type, pass, { signal: stopping.signal });
  return () => stopping.abort();
}

/**
 * Opens the lightbox on one of these pictures.
 * @param {Picture[]} images
 * @param {number} [index]
 */
export function openLightbox(images, index = 0) {
  const request = { type: 'lightbox', images, index };
  ask(document.activeElement ?? document.body, request);
}

/**
 * Keeps a scrolling element at its end while it grows, unless the reader has scrolled up.
 * @param {Element} scroller
 * @returns {{ follow(): void, stop(): void }} `follow` goes to the end again. Call `stop` when the element goes.
 */
export function stickToBottom(scroller) {
  ask(scroller, { type: 'stick' });
  return { follow: () => ask(scroller, { type: 'follow' }), stop: () => ask(scroller, { type: 'unstick' }) };
}
