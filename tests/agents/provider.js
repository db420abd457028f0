// An OpenAI-compatible provider on loopback, which follows a script.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { startLoquat } from './start.js';

const frame = (delta, reason = null) => `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`;

export class Provider {
  /** The bodies of the requests, but for those that ask for a title. */
  requests = [];
  /** The replies to come: `{text?, calls?: [[name, args]], status?, after?: promise}`. */
  script = [];
  #calls = 0;
  #server = createServer((request, response) => this.#answer(request, response));

  static async start() {
    const provider = new Provider();
    await once(provider.#server.listen(0, '127.0.0.1'), 'listening');
    provider.url = `http://127.0.0.1:${provider.#server.address().port}/v1`;
    return provider;
  }

  /** `loquat serve` in front of this provider, with none of the machine's keys. */
  serve(args = [], variables = {}) {
    return startLoquat(['--model', 'scripted', '--base-url', this.url, ...args], { OPENAI_API_KEY: '', ...variables });
  }

  /** The names of the tools in the last request. */
  get tools() {
    return (this.requests.at(-1).tools ?? []).map((tool) => tool.function.name);
  }

  /** The results since the person last spoke, as the last request has them. */
  get results() {
    const { messages } = this.requests.at(-1);
    const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
    return turn.filter(({ role }) => role === 'tool').map(({ content }) => content);
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  async #answer(request, response) {
    const body = await json(request);
    const wantsTitle = body.messages[0].content.startsWith?.('Write a title');
    if (!wantsTitle) this.requests.push(body);
    const { text, calls = [], status, after } = wantsTitle ? { text: 'A scripted title' } : (this.script.shift() ?? { status: 400 });
    await after;
    if (status) return response.writeHead(status).end();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const content of text?.match(/\s*\S+/g) ?? []) response.write(frame({ content }));
    calls.forEach(([name, args], index) => {
      response.write(frame({ tool_calls: [{ index, id: `call_${++this.#calls}`, function: { name, arguments: JSON.stringify(args) } }] }));
    });
    response.end(`${frame({}, calls.length > 0 ? 'tool_calls' : 'stop')}data: [DONE]\n\n`);
  }
}
