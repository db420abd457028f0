// Answers a chat from any runtime that has `Request` and `Response`. The formats are written by the Rust encoders.
import type { Producer } from '../generated/loquat_headless.js';
import type { AgentEvent, Protocol, RunInput } from '../src/wire.js';
import { checked, headless } from './headless.js';

export type { AgentEvent, Message, Protocol, RunInput } from '../src/wire.js';

type Lenient<Event> = Event extends { type: 'RUN_STARTED' | 'RUN_FINISHED' }
  ? Omit<Event, 'threadId' | 'runId' | 'protocolVersion'>
  : Event extends { role: string }
    ? Omit<Event, 'role'> & Partial<Pick<Event, 'role'>>
    : Event;

/** A string is more of the answer's text. A tool call may be one chunk, which needs no start and no end. */
export type Output =
  | string
  | Lenient<AgentEvent>
  | { type: 'TOOL_CALL_CHUNK'; toolCallId?: string; toolCallName?: string; parentMessageId?: string; delta?: string }
  | { type: 'TEXT_MESSAGE_CHUNK' | 'REASONING_MESSAGE_CHUNK'; messageId?: string; delta?: string };

export interface Turn {
  /** The request in AG-UI's terms, whatever its format. */
  input: RunInput;
  /** For its URL and headers. Its body has been read. */
  request: Request;
  /** Aborts when the client hangs up. */
  signal: AbortSignal;
  /** Throws if an event is malformed. The promise resolves once the client can take more. */
  send(output: Output): Promise<void>;
}

/** Yields its output, or calls `send`. The run starts before it is called, and finishes when it returns. */
export type Agent = (turn: Turn) => AsyncIterable<Output> | Iterable<Output> | Promise<AsyncIterable<Output> | string | void> | void;

export interface HandlerOptions {
  /** The format of requests and answers. It is `ag-ui` by default. */
  protocol?: Protocol;
  /** The milliseconds of silence before a heartbeat, or 0 for none. It is 15,000 by default. */
  heartbeat?: number;
  /** The size past which a request is refused. It is 32 MiB by default. */
  maxBodyBytes?: number;
  /** More headers for each answer. */
  headers?: Record<string, string>;
  /** Takes what the agent threw, and may give the words for the reader. By default it is logged, and the reader gets no detail. */
  onError?(error: unknown): unknown;
}

/** How far the agent may be ahead of the client. */
const BUFFERED_BYTES = 64 * 1024;

/** Nothing if it is over the limit. */
async function readBody({ body, headers }: Request, limit: number) {
  if (Number(headers.get('content-length')) > limit) return undefined;
  const pieces = [];
  let length = 0;
  for await (const piece of body ?? []) {
    if ((length += piece.length) > limit) return undefined;
    pieces.push(piece);
  }
  return new Uint8Array(await new Blob(pieces).arrayBuffer());
}

function answer(agent: Agent, producer: Producer, request: Request, { heartbeat = 15_000, onError = console.error }: HandlerOptions) {
  const input: RunInput = JSON.parse(producer.input());
  const hangUp = new AbortController();
  let stream: ReadableStreamDefaultController<Uint8Array>;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let isOpen = true;
  let room: { promise: Promise<void>; resolve(): void } | undefined;

  const makeRoom = () => {
    room?.resolve();
    room = undefined;
  };
  const waitForRoom = () => {
    if (!isOpen || (stream.desiredSize ?? 0) > 0) return Promise.resolve();
    let resolve!: () => void;
    return (room ??= { promise: new Promise((done) => (resolve = done)), resolve }).promise;
  };
  const close = (closesStream: boolean) => {
    if (!isOpen) return;
    isOpen = false;
    clearTimeout(timer);
    request.signal.removeEventListener('abort', leave);
    producer.free();
    if (closesStream) stream.close();
    makeRoom();
  };
  const leave = () => {
    close(true);
    hangUp.abort();
  };
  const write = (bytes: Uint8Array) => {
    if (bytes.length > 0) stream.enqueue(bytes);
    if (producer.ended()) return close(true);
    // An event that the format leaves out is silence to the client.
    if (heartbeat <= 0 || (timer && bytes.length === 0)) return undefined;
    clearTimeout(timer);
    timer = setTimeout(() => write(producer.heartbeat()), heartbeat);
    return undefined;
  };
  const send = (output: Output) => {
    if (!isOpen || output === '') return Promise.resolve();
    const { threadId, runId } = input;
    const isRun = typeof output === 'object' && (output?.type === 'RUN_STARTED' || output?.type === 'RUN_FINISHED');
    const json = JSON.stringify(isRun ? { ...output, threadId, runId } : output) ?? 'null';
    write(checked(() => (typeof output === 'string' ? producer.say(json) : producer.send(json))));
    return waitForRoom();
  };

  async function run() {
    if (request.signal.aborted) return leave();
    request.signal.addEventListener('abort', leave);
    write(producer.start());
    try {
      const outputs = await agent({ input, request, signal: hangUp.signal, send });
      for await (const output of typeof outputs === 'string' ? [outputs] : (outputs ?? [])) {
        await send(output);
        if (!isOpen) break;
      }
      await send({ type: 'RUN_FINISHED' });
    } catch (error) {
      let message = 'The agent failed.';
      try {
        const words = hangUp.signal.aborted ? undefined : await onError(error);
        if (words && typeof words === 'string') message = words;
      } finally {
        await send({ type: 'RUN_ERROR', message });
      }
    }
    return undefined;
  }

  return new ReadableStream<Uint8Array>(
    {
      start(controller) {
        stream = controller;
        run().catch(console.error);
      },
      pull: makeRoom,
      cancel() {
        if (!isOpen) return;
        close(false);
        hangUp.abort();
      },
    },
    { highWaterMark: BUFFERED_BYTES, size: (bytes) => bytes.length },
  );
}

/** A function from a chat's request to its streamed answer, such as a Next.js route's `POST`. It checks nobody's identity. */
export function createHandler(agent: Agent, options: HandlerOptions = {}): (request: Request) => Promise<Response> {
  const { protocol = 'ag-ui', maxBodyBytes = 32 << 20, headers } = options;
  const refuse = (status: number, detail: string, more = {}) => Response.json({ status, detail }, { status, headers: { ...headers, ...more } });
  return async (request) => {
    const module = await headless();
    checked(() => module.Producer.check(protocol));
    if (request.method !== 'POST') return refuse(405, 'A run starts with a POST.', { allow: 'POST' });
    // A page on another site can post any other type with no preflight, and with the visitor's cookies.
    if (!/^application\/json\s*(;|$)/i.test(request.headers.get('content-type') ?? '')) return refuse(415, 'The body must be application/json.');
    const body = await readBody(request, maxBodyBytes);
    if (!body) return refuse(413, `A request may have up to ${maxBodyBytes} bytes.`);
    let producer;
    try {
      producer = new module.Producer(protocol, body, crypto.randomUUID());
    } catch (reason) {
      if (typeof reason !== 'string') throw reason;
      return refuse(400, `This is no ${protocol} request: ${reason}`);
    }
    const [name, value] = producer.header();
    const streaming = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache, no-transform', 'x-accel-buffering': 'no' };
    return new Response(answer(agent, producer, request, options), { headers: { ...streaming, ...(name && { [name]: value }), ...headers } });
  };
}
