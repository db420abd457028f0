// An agent that a test drives event by event. It speaks AG-UI, except through `frames` and `raw`.
import { EventEmitter, once } from 'node:events';
import { json } from 'node:stream/consumers';

export const frame = (event) => `data: ${JSON.stringify(event)}\n\n`;

export class Agent {
  /** Every request so far. */
  runs = [];
  #taken = 0;
  #arrivals = new EventEmitter();

  async accept(request, response) {
    this.runs.push(new Run(request.headers, await json(request), response));
    this.#arrivals.emit('run');
  }

  /** The next request that the test has not yet taken. */
  async next() {
    if (this.#taken === this.runs.length) await once(this.#arrivals, 'run');
    return this.runs[this.#taken++];
  }
}

class Run {
  /** Whether the client closed the connection before the answer ended. */
  hungUp = false;
  #response;
  #open;
  #messages = 0;

  constructor(headers, input, response) {
    this.headers = headers;
    this.input = input;
    this.#response = response;
    response.on('close', () => (this.hungUp = !response.writableEnded));
  }

  /** The messages that came with the request, each as `role: content`. */
  get history() {
    return this.input.messages.map(({ role, content }) => `${role}: ${content ?? ''}`);
  }

  /** Answers with something other than a stream. */
  respond(status, type, body, headers) {
    this.#response.writeHead(status, { 'content-type': type, ...headers }).end(body);
  }

  refuse(status, reason = {}, headers = {}) {
    this.respond(status, 'application/json', JSON.stringify(reason), headers);
  }

  /** Writes bytes with no AG-UI event before them. */
  raw(bytes) {
    if (!this.#response.headersSent) this.#response.writeHead(200, { 'content-type': 'text/event-stream' });
    this.#response.write(bytes);
    return this;
  }

  /** Writes frames of any format. */
  frames(protocol, frames) {
    const named = ({ type, ...fields }) => `event: ${type}\n${frame(fields)}`;
    return this.raw(frames.map(protocol.startsWith('agent') ? named : frame).join(''));
  }

  write(bytes) {
    if (!this.#response.headersSent) this.raw(frame({ type: 'RUN_STARTED', ...this.#ids() }));
    return this.raw(bytes);
  }

  emit(type, fields) {
    return this.write(frame({ type, ...fields }));
  }

  /** Adds to the open text message, or starts one. */
  say(delta) {
    return this.#add('TEXT', 'assistant', delta);
  }

  /** Adds to the open reasoning message, or starts one. */
  think(delta) {
    return this.#add('REASONING', 'reasoning', delta);
  }

  /** The id of the open message. */
  get messageId() {
    return this.#open?.messageId;
  }

  endMessage() {
    if (this.#open) this.emit(`${this.#open.kind}_MESSAGE_END`, { messageId: this.messageId });
    this.#open = undefined;
    return this;
  }

  call(toolCallId, toolCallName, input = {}, parentMessageId = undefined) {
    return this.emit('TOOL_CALL_START', { toolCallId, toolCallName, parentMessageId })
      .emit('TOOL_CALL_ARGS', { toolCallId, delta: JSON.stringify(input) })
      .emit('TOOL_CALL_END', { toolCallId });
  }

  result(toolCallId, content) {
    return this.emit('TOOL_CALL_RESULT', { messageId: `${toolCallId}-result`, toolCallId, content });
  }

  /** One of Loquat's own events. */
  extend(name, value) {
    return this.emit('CUSTOM', { name: `loquat.${name}`, value });
  }

  /** Replaces the transcript with these messages. */
  snapshot(messages) {
    return this.emit('MESSAGES_SNAPSHOT', { messages });
  }

  finish() {
    this.endMessage().emit('RUN_FINISHED', this.#ids()).end();
  }

  fail(message) {
    this.emit('RUN_ERROR', { message }).end();
  }

  /** Ends the response properly, whether or not the run has ended. */
  end() {
    this.#response.end();
  }

  /** Drops the connection in the middle of the response. */
  cut() {
    this.#response.destroy();
  }

  /** Says `next(0)`, `next(1)` and so on as a fast model would, until the returned function is called. */
  pour(next) {
    let count = 0;
    const timer = setInterval(() => this.say(next(count++)), 10);
    this.#response.on('close', () => clearInterval(timer));
    return () => clearInterval(timer);
  }

  #ids() {
    return { threadId: this.input.threadId, runId: this.input.runId };
  }

  #add(kind, role, delta) {
    if (this.#open?.kind !== kind) {
      this.endMessage();
      this.#open = { kind, messageId: `${this.input.runId}-${this.#messages++}` };
      this.emit(`${kind}_MESSAGE_START`, { messageId: this.messageId, role });
    }
    return this.emit(`${kind}_MESSAGE_CONTENT`, { messageId: this.messageId, delta });
  }
}
