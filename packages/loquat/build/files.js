import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PACKAGE = fileURLToPath(new URL('..', import.meta.url));
export const ROOT = join(PACKAGE, '../..');
export const WEB = join(ROOT, 'dist/web');
export const HEADLESS = join(ROOT, 'target/web/headless');
export const STAGE = join(ROOT, 'target/web/package');

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
