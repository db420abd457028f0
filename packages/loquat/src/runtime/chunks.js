// Loads the main module's chunks. The build joins this to that module's script, which saves a request.

/**
 * @param {URL} url
 * @returns {Promise<WebAssembly.Module>}
 */
export async function compile(url) {
  if (url.protocol !== 'file:') return WebAssembly.compileStreaming(fetch(url));
  return WebAssembly.compile(Reflect.get(globalThis, 'process').getBuiltinModule('fs').readFileSync(url));
}

/** @type {Map<string, Promise<unknown>>} */
const linking = new Map();

/**
 * Writes a chunk's functions and data into the main module. Chunks may share a file, and to link one
 * twice would reset its statics.
 * @param {URL[]} files
 * @param {WebAssembly.Exports} main
 */
export const link = (files, main) =>
  Promise.all(files.map((url) => {
    const linked = linking.get(url.href) ?? compile(url)
      .then((module) => WebAssembly.instantiate(module, { __wasm_split: main }))
      .catch((cause) => {
        linking.delete(url.href);
        console.error(`Loquat could not load ${url}`, cause);
        throw cause;
      });
    linking.set(url.href, linked);
    return linked;
  }));
