// A user's project outside the checkout, with the packed tarball in it.
import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readFile, symlink, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const TOOLS = join(ROOT, 'packages/loquat/node_modules');
const { version } = JSON.parse(await readFile(join(ROOT, 'packages/loquat/package.json'), 'utf8'));
export const TARBALL = join(ROOT, `dist/loquat-${version}.tgz`);

/** Runs a program, and on a failure tells all that it printed. */
export const run = (program, words, options) =>
  promisify(execFile)(program, words, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });

export class Project {
  /** The frameworks are those of the package's own build, so nothing is downloaded. */
  static async create() {
    const project = new Project();
    project.folder = await mkdtemp(join(tmpdir(), 'loquat-'));
    project.package = join(project.folder, 'node_modules/loquat');
    await mkdir(project.package, { recursive: true });
    await run('tar', ['-xzf', TARBALL, '--strip-components=1', '-C', project.package]);
    for (const name of ['@angular', '@types', 'react', 'react-dom', 'rxjs', 'tslib']) {
      await symlink(join(TOOLS, name), join(project.folder, 'node_modules', name), 'junction');
    }
    await project.write({ 'package.json': '{"type": "module"}' });
    return project;
  }

  async write(files) {
    for (const [name, text] of Object.entries(files)) {
      await mkdir(dirname(join(this.folder, name)), { recursive: true });
      await writeFile(join(this.folder, name), text);
    }
  }

  /** Imports an entry by the name that a user would. */
  import(name) {
    return import(pathToFileURL(createRequire(join(this.folder, 'package.json')).resolve(name)).href);
  }

  /** Runs a program, which must exit by itself. */
  async run(source) {
    await this.write({ 'program.js': source });
    return run(process.execPath, ['program.js'], { cwd: this.folder, env: {}, timeout: 30_000 });
  }

  /** Checks TypeScript and Angular's templates strictly, the package's declarations included, and writes scripts beside the files. */
  async compile(files) {
    const compilerOptions = {
      strict: true, target: 'es2022', module: 'nodenext', jsx: 'react-jsx', experimentalDecorators: true, types: ['node'],
    };
    const config = { compilerOptions, angularCompilerOptions: { strictTemplates: true }, files: Object.keys(files) };
    await this.write({ ...files, 'tsconfig.json': JSON.stringify(config) });
    await run(process.execPath, [join(TOOLS, '@angular/compiler-cli/bundles/src/bin/ngc.js')], { cwd: this.folder });
  }

  /** Bundles with no setting for Loquat's sake, and gives the files by their paths on a site. */
  async bundle(entry, mode = 'development') {
    const { build } = createRequire(join(TOOLS, 'index.js'))('esbuild');
    const outdir = join(this.folder, 'out');
    const { outputFiles } = await build({
      entryPoints: { main: join(this.folder, entry) }, outdir, bundle: true, splitting: true, format: 'esm', write: false,
      define: { 'process.env.NODE_ENV': JSON.stringify(mode) }, logLevel: 'silent',
    });
    return new Map(outputFiles.map(({ path, text }) => [`/app/${relative(outdir, path)}`, text]));
  }
}

export const appSource = (name) => readFile(new URL(`apps/${name}`, import.meta.url), 'utf8');
