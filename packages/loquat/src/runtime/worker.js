// Reads one answer off the main thread. The first message is the compiled module, the second the request.
import { initSync, read } from './loquat_ui.js';

/** @param {{ bytes?: Uint8Array }} message */
const post = (message) => postMessage(message, { transfer: message.bytes ? [message.bytes.buffer] : [] });

addEventListener('message', ({ data }) => {
  if (!(data instanceof WebAssembly.Module)) return read(data, post, true);
  initSync({ module: data });
  return post({});
});
