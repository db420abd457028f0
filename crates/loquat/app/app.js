// Gives each thread a URL, and the tab and the bar its title.
import { ready } from './loquat.js';

const chat = /** @type {import('../../../packages/loquat/src/loquat.js').LoquatChat} */ (document.querySelector('loquat-chat'));
const appTitle = document.title;
const inUrl = () => new URLSearchParams(location.search).get('thread');

/** The thread that this entry of the history shows. An empty one is not in the URL. */
let shown = inUrl();
if (shown) chat.setAttribute('thread', shown);

addEventListener('popstate', () => {
  shown = inUrl();
  if (shown) return chat.setAttribute('thread', shown);
  chat.removeAttribute('thread');
  return chat.store?.newThread();
});

await ready;
const store = /** @type {NonNullable<typeof chat.store>} */ (chat.store);
let streaming = false;
store.subscribe((changes) => {
  // A snapshot would copy the growing answer each time.
  if (streaming && changes.from === undefined && changes.messages.length > 0) return;
  const { threadId, title, messages, loading, running } = store.snapshot();
  streaming = running;
  if (loading) return;
  document.title = title ? `${title} · Loquat` : appTitle;
  if (chat.getAttribute('heading') !== (title ?? null)) Reflect.set(chat, 'heading', title);
  const named = messages.length > 0 || threadId === inUrl() ? threadId : null;
  const url = named ? `?${new URLSearchParams({ thread: named })}` : location.pathname;
  if (named !== inUrl()) history[shown && shown !== threadId ? 'pushState' : 'replaceState'](null, '', url);
  shown = threadId;
});
