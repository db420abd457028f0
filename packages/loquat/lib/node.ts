// What needs Node: attachments on the file system, and a handler as a listener of `node:http`.
import { randomUUID } from 'node:crypto';
import { mkdir, open, readFile, realpath, rename, rm, stat } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ReadableStream as WebStream } from 'node:stream/web';
import type { AttachmentStorage } from './attachments.js';

export * from './attachments.js';
export type { StoredAttachment, UnavailableAttachment } from '../src/wire.js';

const isMissing = (error: any) => ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ELOOP'].includes(error?.code);

/** Follows the links in as much of `path` as exists. */
async function canonical(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!isMissing(error) || dirname(path) === path) throw error;
    return join(await canonical(dirname(path)), basename(path));
  }
}

/** Keeps attachments under a folder. No path leads out of it, nor does a symbolic link. */
export class NodeAttachmentStorage implements AttachmentStorage {
  readonly #root: string;

  constructor(root: string) {
    this.#root = resolve(root);
  }

  async write(path: string, bytes: Uint8Array) {
    const target = await this.absolutePath(path);
    await mkdir(dirname(target), { recursive: true });
    const draft = `${target}.${randomUUID()}.tmp`;
    try {
      const file = await open(draft, 'wx');
      await file.writeFile(bytes).then(() => file.sync()).finally(() => file.close());
      await rename(draft, target);
    } finally {
      await rm(draft, { force: true });
    }
  }

  async read(path: string): Promise<Uint8Array | null> {
    try {
      const target = await this.#within(path);
      return target && (await stat(target)).isFile() ? await readFile(target) : null;
    } catch (error) {
      if (isMissing(error)) return null;
      throw error;
    }
  }

  async absolutePath(path: string) {
    const target = await this.#within(path);
    if (!target) throw new Error(`${path} is outside ${this.#root}.`);
    return target;
  }

  async #within(path: string) {
    const [root, target] = await Promise.all([this.#root, resolve(this.#root, path)].map(canonical));
    const way = relative(root, target);
    return way.split(sep)[0] === '..' || isAbsolute(way) ? undefined : target;
  }
}

/** A body that a framework has read already is written out again. */
function bodyOf(incoming: IncomingMessage & { body?: unknown }) {
  if (incoming.method === 'GET' || incoming.method === 'HEAD') return undefined;
  // The connection must outlast a body that is refused halfway.
  if (!incoming.readableEnded) return incoming.iterator({ destroyOnReturn: false });
  return typeof incoming.body === 'string' || ArrayBuffer.isView(incoming.body) ? incoming.body : JSON.stringify(incoming.body);
}

/** A handler from `loquat/server` as a listener for `node:http`, Express or Connect. */
export const toNodeListener =
  (handler: (request: Request) => Promise<Response>) =>
  async (incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> => {
    const hangUp = new AbortController();
    outgoing.once('close', () => outgoing.writableFinished || hangUp.abort());
    try {
      const named = Object.entries(incoming.headers).filter(([name]) => !name.startsWith(':'));
      const headers = named.map(([name, value]) => [name, String(value)] as [string, string]);
      const url = `http://${incoming.headers.host ?? 'localhost'}${incoming.url}`;
      const init = { method: incoming.method, headers, body: bodyOf(incoming), signal: hangUp.signal, duplex: 'half' };
      if (!URL.canParse(url)) return void outgoing.writeHead(400).end();
      const response = await handler(new Request(url, init as RequestInit));
      outgoing.writeHead(response.status, [...response.headers].flat()).flushHeaders();
      await pipeline(response.body ? Readable.fromWeb(response.body as WebStream) : [], outgoing);
    } catch (error) {
      if (hangUp.signal.aborted) return;
      console.error(error);
      if (outgoing.headersSent) outgoing.destroy();
      else outgoing.writeHead(500).end();
    }
  };
