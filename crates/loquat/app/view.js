// Opens the newest run of a folder, and keeps the list up with the runs that begin meanwhile.
import { ready } from './loquat.js';

const chat = /** @type {import('../../../packages/loquat/src/loquat.js').LoquatChat} */ (document.querySelector('loquat-chat'));
const RELIST_MILLIS = 10_000;

await ready;
const store = /** @type {NonNullable<typeof chat.store>} */ (chat.store);
const [newest] = await store.listThreads();
if (newest && !chat.hasAttribute('thread') && store.snapshot().messages.length === 0) await store.openThread(newest.id);
setInterval(() => document.hidden || store.listThreads().catch(() => {}), RELIST_MILLIS);
