// An MCP server on the protocol's own SDK that lists one tool a page, and misbehaves on request.
// It speaks stdio, or with `--http` streamable HTTP, and then prints its URL.
import { createServer } from 'node:http';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const server = new Server({ name: 'test', version: '1' }, { capabilities: { tools: { listChanged: true } } });
const text = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
const waits = { begun: 0, cancelled: 0 };

const tools = {
  about: () => text({ pid: process.pid, env: process.env, ...waits }),
  refuse: () => ({ ...text('No'), isError: true }),
  wait({ signal }) {
    waits.begun++;
    signal.addEventListener('abort', () => waits.cancelled++);
    return new Promise(() => {});
  },
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000),
  die: () => process.exit(1),
  async grow({ sendNotification }) {
    tools['new.tool'] = () => text('New');
    await sendNotification({ method: 'notifications/tools/list_changed' });
    return { content: [] };
  },
};

server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  const [names, page] = [Object.keys(tools), Number(params?.cursor ?? 0)];
  return { tools: [{ name: names[page], inputSchema: { type: 'object' } }], ...(names[page + 1] && { nextCursor: String(page + 1) }) };
});
server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => tools[params.name](extra));

if (process.argv.includes('--http')) {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => crypto.randomUUID() });
  await server.connect(transport);
  const http = createServer((request, response) =>
    request.headers.authorization === 'Bearer for-mcp' ? transport.handleRequest(request, response) : response.writeHead(401).end(),
  );
  http.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
} else {
  await server.connect(new StdioServerTransport());
}
