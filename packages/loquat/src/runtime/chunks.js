// Loads the main module's chunks. The build joins this to that module's script, which saves a request.

/**
 * @param {URL} url
 * @returns {Promise<WebAssembly.Module>}
 */
export async function compile(url) {
  if (url.protocol !== 'file:') return WebAssembly.compileStreaming(fetch(url));
  return WebAssembly.compile(Reflect.get(globalThis, 'process').getBuiltinModule('fs').readFileSync(url));
}

/** @type {Map<string | number, Promise<unknown>>} */
const linking = new Map();

/**
 * Chunks share modules, and to link one twice would reset its statics.
 * @param {string | number} key
 * @param {() => Promise<unknown>} start
 */
function once(key, start) {
  const linked = linking.get(key) ?? start().catch((cause) => {
    linking.delete(key);
    console.error(`Loquat could not load ${key}`, cause);
    throw cause;
  });
  linking.set(key, linked);
  return linked;
}

/**
 * Writes a chunk's functions and data into the main module. A file encloses the small modules that it shares,
 * each after its number.
 * @param {URL[]} files
 * @param {WebAssembly.Exports} main
 */
export const link = (files, main) =>
  Promise.all(files.map((url) => once(url.href, async () => {
    const [module, imports] = [await compile(url), { __wasm_split: main }];
    await Promise.all(WebAssembly.Module.customSections(module, 'shared').map((bytes) =>
      once(new DataView(bytes).getUint32(0), () => WebAssembly.instantiate(bytes.slice(4), imports))));
    return WebAssembly.instantiate(module, imports);
  })));
