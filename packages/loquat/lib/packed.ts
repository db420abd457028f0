// WebAssembly that travels inside scripts. Of all ways to name a file, only `import()` is followed by every bundler.

type Load = () => Promise<{ default: Record<string, string>; worker?: string }>;

const compiled = new Map<string, Promise<WebAssembly.Module>>();
let workerSource: string | undefined;
let workerAddress: URL | undefined;

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const native = Reflect.get(Uint8Array, 'fromBase64');
  if (native) return native.call(Uint8Array, text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

async function unpack(name: string, load: Load) {
  const { default: files, worker } = await load();
  workerSource ??= worker;
  const stream = new Blob([fromBase64(files[name])]).stream().pipeThrough(new DecompressionStream('gzip'));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

/** Takes the place of a module's URL. */
export const packed = (name: string, load: Load) => ({
  href: name,
  toString: () => name,
  compile() {
    const compiling = compiled.get(name) ?? unpack(name, load);
    compiled.set(name, compiling);
    compiling.catch(() => compiled.delete(name));
    return compiling;
  },
});

/** The worker's script, which came with the main module. */
export const workerUrl = () => (workerAddress ??= new URL(URL.createObjectURL(new Blob([workerSource ?? ''], { type: 'text/javascript' }))));
