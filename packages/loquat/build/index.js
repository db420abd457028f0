// Builds the npm package in target/web/package. `cargo xtask npm` runs this once the WebAssembly is built.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { declareScripts, describe, readLists } from './describe.js';
import { HEADLESS, PACKAGE, ROOT, STAGE, WEB, write } from './files.js';
import { angularInputs, manifest, settings } from './generate.js';
import { packFolder } from './pack.js';

const GENERATED = join(PACKAGE, 'generated');
for (const folder of [STAGE, GENERATED]) rmSync(folder, { recursive: true, force: true });

cpSync(join(HEADLESS, 'loquat_headless.d.ts'), join(GENERATED, 'loquat_headless.d.ts'));
const lists = readLists();
write(join(GENERATED, 'settings.ts'), settings(lists));
const described = describe();
write(join(GENERATED, 'inputs.ts'), angularInputs(lists, described));
write(join(STAGE, 'custom-elements.json'), JSON.stringify(manifest(lists, described), null, 1));

execFileSync(process.execPath, [join(PACKAGE, 'node_modules/@angular/compiler-cli/bundles/src/bin/ngc.js'), '-p', PACKAGE], { stdio: 'inherit' });

rmSync(join(STAGE, 'esm/src'), { recursive: true });
declareScripts();

// The root is the plain download, for a static server. All that is imported comes from `esm`.
cpSync(WEB, STAGE, { recursive: true });
packFolder(WEB, join(STAGE, 'esm/src'));
packFolder(HEADLESS, join(STAGE, 'esm/generated'));
cpSync(join(HEADLESS, 'THIRD-PARTY-NOTICES.txt'), join(STAGE, 'esm/generated/THIRD-PARTY-NOTICES.txt'));
for (const name of readdirSync(join(PACKAGE, 'src')).filter((file) => file.endsWith('.d.ts'))) {
  cpSync(join(PACKAGE, 'src', name), join(STAGE, 'esm/src', name));
}
// The real declarations would ask more of a user's compiler settings, for a class that no user sees.
write(join(STAGE, 'esm/src/runtime/loquat_ui.d.ts'), 'export declare class Controller {}\n');

const published = JSON.parse(readFileSync(join(PACKAGE, 'package.json'), 'utf8'));
delete published.devDependencies;
write(join(STAGE, 'package.json'), JSON.stringify(published, null, 2));
cpSync(join(PACKAGE, 'README.md'), join(STAGE, 'README.md'));
for (const licence of ['LICENSE-APACHE', 'LICENSE-MIT']) cpSync(join(ROOT, licence), join(STAGE, licence));
