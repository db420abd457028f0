// Rewrites built scripts so that they name no file except by `import`. `lib/packed.ts` is the other half.
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { STAGE, write } from './files.js';

const MAIN = 'loquat_ui_bg.wasm';
/** Modules under this size share one script, or a bundler would write a file for each. */
const SMALL_BYTES = 2048;

const MODULE_URL = /new URL\('([^']+\.wasm)', import\.meta\.url\)/g;
const unhashed = (text) => text.replaceAll(/runtime-[0-9a-f]{12}/g, 'runtime');
const specifier = (from, to) => `./${relative(from, to).replaceAll('\\', '/')}`.replace('./../', '../');

const scriptOf = (module) => join(dirname(module), statSync(module).size < SMALL_BYTES ? 'small.wasm.js' : `${basename(module)}.js`);

/** A worker that is made from a string can import nothing, so it has the main module's script in it. */
function workerSource(folder) {
  const [runtime, worker] = ['loquat_ui.js', 'worker.js'].map((name) => readFileSync(join(folder, name), 'utf8'));
  return `${runtime.replaceAll(MODULE_URL, 'null')}{\n${worker.replace(/^import .*/m, '')}}`;
}

function rewrite(path, target) {
  const packed = (name) => `packed('${basename(name)}', () => import('${specifier(dirname(path), scriptOf(join(dirname(path), name)))}'))`;
  const source = readFileSync(path, 'utf8');
  const script = source
    .replaceAll(MODULE_URL, (_, name) => packed(name))
    .replaceAll(/WebAssembly\.compileStreaming\(fetch\((\w+)\)\)/g, '$1.compile()')
    .replace(/(module_or_path = packed\(.*\));/, '$1.compile();')
    .replace(/new URL\('[^']+\/worker\.js', import\.meta\.url\)/, 'workerUrl()')
    // Bundlers would look for the script.
    .replace('new Worker(', 'new globalThis.Worker(');
  if (/import\.meta|compileStreaming/.test(script)) throw new Error(`${path} finds a file in a way that is not packed.`);
  const helpers = specifier(dirname(target), join(STAGE, 'esm/lib/packed.js'));
  return unhashed(script === source ? script : `import { packed, workerUrl } from '${helpers}';\n${script}`);
}

/** Writes the scripts and modules under `folder` to `destination`, in their packed form. */
export function packFolder(folder, destination) {
  const targetOf = (path) => join(destination, unhashed(relative(folder, path)));
  const paths = readdirSync(folder, { recursive: true }).toSorted().map((path) => join(folder, path));
  for (const path of paths.filter((file) => file.endsWith('.js') && basename(file) !== 'worker.js')) {
    write(targetOf(path), rewrite(path, targetOf(path)));
  }
  const modules = paths.filter((path) => path.endsWith('.wasm'));
  for (const script of new Set(modules.map(scriptOf))) {
    const held = modules.filter((module) => scriptOf(module) === script);
    const files = Object.fromEntries(held.map((module) => [basename(module), gzipSync(readFileSync(module), { level: 9 }).toString('base64')]));
    const worker = MAIN in files ? `export const worker = ${JSON.stringify(workerSource(dirname(script)))};\n` : '';
    write(targetOf(script), `export default ${JSON.stringify(files)};\n${worker}`);
  }
}
