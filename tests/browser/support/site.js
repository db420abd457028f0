// A loopback server with a host page under the strict policy, the built web files and an agent.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Agent } from './agent.js';

export const WEB = process.env.LOQUAT_WEB ?? fileURLToPath(new URL('../../../dist/web', import.meta.url));
const TYPES = { '.jsonl': 'application/jsonl', '': 'text/html; charset=utf-8', '.css': 'text/css', '.js': 'text/javascript', '.svg': 'image/svg+xml', '.wasm': 'application/wasm' };
const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="300"><rect width="200" height="300"/></svg>';

export const POLICY = "script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; require-trusted-types-for 'script'";

/** Any path that ends in `.svg` is a picture, 300 px high. */
export class Site {
  agent = new Agent();
  policy = POLICY;
  /** The host's own files, by path. */
  files = new Map();
  /** The path and query of every request so far. */
  requests = [];
  /** Paths that match are not found. */
  missing;
  /** Takes the requests under `/api/`. */
  api;
  #held;
  #server = createServer((request, response) => this.#serve(request, response));

  static async start() {
    const site = new Site();
    await once(site.#server.listen(0, '127.0.0.1'), 'listening');
    site.host = `127.0.0.1:${site.#server.address().port}`;
    site.origin = `http://${site.host}`;
    return site;
  }

  /** Holds back the paths that match, until the returned function is called. */
  hold(pattern) {
    let release;
    this.#held = { pattern, released: new Promise((resolve) => (release = resolve)) };
    return release;
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(request, response) {
    const { pathname } = new URL(request.url, this.origin);
    this.requests.push(request.url);
    if (this.api && pathname.startsWith('/api/')) return this.api.forward(request, response);
    response.setHeader('content-security-policy', this.policy);
    response.setHeader('access-control-allow-origin', request.headers.origin ?? '*');
    response.setHeader('access-control-allow-headers', request.headers['access-control-request-headers'] ?? '');
    response.setHeader('access-control-allow-credentials', 'true');
    if (request.method === 'OPTIONS') return response.end();
    if (request.method === 'POST') return this.agent.accept(request, response);
    if (this.#held?.pattern.test(pathname)) await this.#held.released;
    const body = this.missing?.test(pathname) ? undefined : await this.#read(pathname);
    if (body === undefined) return response.writeHead(404).end();
    return response.writeHead(200, { 'content-type': TYPES[extname(pathname)] }).end(body);
  }

  #read(path) {
    if (path.startsWith('/web/')) return readFile(join(WEB, path.slice('/web/'.length)));
    return path.endsWith('.svg') ? PICTURE : this.files.get(path);
  }
}
