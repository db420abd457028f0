// The store alone, with no DOM. It runs in pages, workers and Node.
import { compile, initSync, newStore } from './runtime/loquat_ui.js';

/** @typedef {import('./wire.js').Protocol} Protocol */
/** @typedef {{ threadId: string, runId: string }} Run */
/** @typedef {import('./wire.js').Message} Message */
/** @typedef {Message[] | { messages: Message[], threadId?: string, title?: string, state?: unknown, interrupts?: Interrupt[] }} History */
/** @typedef {{ id: string, title?: string, running?: boolean, group?: string }} Thread */
/** @typedef {{ threadId: string, title: string, snippet: string, updatedAt: number, messageId?: string, key?: string }} Hit */
/** @typedef {string | Uint8Array | ArrayBuffer | Blob | Response | object} Transcript A coding agent's log, a runner's evidence, or conversation events. */
/** @typedef {{ outcome: 'finished' | 'interrupted' | 'error' | 'truncated', usage?: { input: number, output: number }, diagnostics: { line: number, rule: string, text: string }[] }} TranscriptReport */
/** @typedef {{ text: string, attachmentAssetIds?: string[], [extra: string]: unknown }} Turn */

/**
 * A host's own way to an agent.
 * @typedef {object} Transport
 * @property {(turn: Turn, onFrame: (frame?: object) => void, signal: AbortSignal, run: Run & { messages: Message[], state: unknown, tools: object[], context: ContextEntry[], resume?: object[] }) => Promise<void>} streamTurn
 * @property {Protocol} [protocol] The format of its frames, else known by the first one.
 * @property {{ cancel?: 'server' | 'disconnect' | 'none', attachments?: boolean, threads?: boolean, history?: boolean, branches?: boolean }} [capabilities]
 * @property {() => Promise<void>} [cancelTurn] Resolves once the server has stopped the run.
 * @property {(file: File, terms: { threadId: string, signal: AbortSignal, onProgress(fraction: number): void }) => Promise<{ assetId: string }>} [uploadAttachment]
 * @property {(assetId: string, threadId: string) => string | undefined} [attachmentUrl] Where a file that a person sent is served.
 * @property {(threadId: string) => Promise<History>} [loadHistory]
 * @property {() => Promise<Thread[]>} [listThreads]
 * @property {(threadId: string, title: string) => Promise<void>} [renameThread]
 * @property {(threadId: string) => Promise<void>} [deleteThread]
 */

/**
 * A tool that runs on this side. Its output, or the message of what it throws, goes to the agent.
 * @typedef {object} FrontendTool
 * @property {string} description
 * @property {object} [parameters] A JSON Schema, or a Standard Schema that can give one.
 * @property {(args: any, call: { toolCallId: string, threadId: string, signal: AbortSignal }) => unknown} handler
 */
/** @typedef {{ description: string, value: unknown }} ContextEntry */
/** @typedef {import('./wire.js').Interrupt} Interrupt */

/**
 * Read anew for each run.
 * @typedef {object} Options
 * @property {string} [endpoint]
 * @property {string} [server] The URL of a Loquat server, which takes the place of the endpoint.
 * @property {number | string} [reconnectTimeout] For how many milliseconds a run on the server is tried to be reached.
 * @property {Protocol} [protocol]
 * @property {HeadersInit | ((run: Run) => HeadersInit | Promise<HeadersInit>)} [headers]
 * @property {RequestCredentials} [credentials]
 * @property {(body: any, run: Run) => unknown} [body] Reshapes the request body, and may be async. A string is sent as it is.
 * @property {'disconnect' | 'none'} [cancel] What Stop does at an endpoint.
 * @property {number | string} [silenceTimeout] In milliseconds; 0 for none.
 * @property {Transport} [transport] Takes the place of the endpoint.
 * @property {'agent'} [memory] The agent keeps the history itself, so it is sent only what is new, and nothing can be edited or answered anew.
 * @property {Record<string, Partial<FrontendTool>>} [tools] Those with a handler are offered to the agent.
 * @property {number | string} [maxToolRounds] How many runs in a row may follow from those tools alone.
 * @property {ContextEntry[] | ((run: Run) => ContextEntry[] | Promise<ContextEntry[]>)} [context] What the agent should know of the page.
 * @property {object | ((run: Run) => object | Promise<object>)} [forwardedProps] Goes to the agent with every run.
 * @property {boolean} [attachments] Files may go to an endpoint, inside the message.
 * @property {string} [accept] Which files may be attached, as for a file input.
 * @property {string} [persist] Keeps the threads in the browser's storage, under this key.
 * @property {string} [thread] The id of the thread to show at first.
 */

/**
 * @typedef {object} Failure
 * @property {'setup' | 'unreachable' | 'login' | 'busy' | 'rate-limited' | 'unavailable' | 'refused' | 'unreadable' | 'agent' | 'silent' | 'cut-off'} kind
 * @property {string} message
 * @property {number} [status]
 * @property {string} [code]
 * @property {boolean} canRetry
 * @property {number} [retryAfter] The seconds that the server asked for, until they have passed.
 * @property {string} [unsent] The text of the message, if the agent never accepted it.
 */

/**
 * @typedef {object} Snapshot
 * @property {string} threadId
 * @property {string} [title]
 * @property {'idle' | 'running' | 'stalled' | 'reconnecting' | 'stopping' | 'stopped' | 'interrupted' | 'failed'} phase
 * @property {boolean} running
 * @property {boolean} canStop
 * @property {boolean} unavailable
 * @property {Failure} [failure]
 * @property {Message[]} messages
 * @property {unknown} state
 * @property {string} [status]
 * @property {string[]} followups
 * @property {{ title?: string, url?: string }[]} citations
 * @property {{ input?: number, output?: number }} [usage]
 * @property {Interrupt[]} interrupts
 * @property {string[]} unanswered
 * @property {string[]} queue
 * @property {{ assetId: string, name: string, mimeType: string, previewUrl?: string }[]} pending
 * @property {{ id: string, name: string, progress?: number, error?: string }[]} uploads
 * @property {boolean} loading
 * @property {Thread[]} [threads]
 * @property {boolean} unsaved
 * @property {{ rule: string, message: string }[]} diagnostics
 */

/**
 * @typedef {object} Store
 * @property {() => Snapshot} snapshot
 * @property {(listener: (changes: { from?: number, messages: number[], state: boolean }) => void) => () => void} subscribe
 * @property {(listener: (event: { protocol: Protocol, name: string, data: string, runId: string, elapsed: number }) => void) => () => void} onEvent
 * @property {(listener: (signal: { name: string, value: any, threadId?: string }) => void) => () => void} onCustom
 * @property {(text: string, extras?: Record<string, unknown>) => void} send
 * @property {() => void} stop
 * @property {() => void} retry
 * @property {(state: unknown) => void} setState
 * @property {(interruptId: string, payload?: unknown) => void} respond
 * @property {(interruptId: string) => void} approve
 * @property {(interruptId: string, reason?: string) => void} decline
 * @property {() => void} runTools
 * @property {() => void} cancelTools
 * @property {(index: number, text: string) => void} edit
 * @property {(index: number) => void} regenerate
 * @property {(index: number) => { count: number, shown?: number }} versions
 * @property {(index: number, version: number) => void} selectVersion
 * @property {(index: number) => void} unqueue
 * @property {() => void} abort
 * @property {(history: History) => void} hydrate
 * @property {(transcript: Transcript) => Promise<TranscriptReport>} loadTranscript
 * @property {(threadId: string) => Promise<void>} openThread
 * @property {(more?: boolean) => Promise<Thread[]>} listThreads
 * @property {(words: string) => Promise<Hit[]>} searchThreads
 * @property {() => Promise<boolean>} loadOlder
 * @property {() => Promise<void>} newThread
 * @property {(threadId: string, title: string) => Promise<void>} renameThread
 * @property {(threadId: string) => Promise<void>} deleteThread
 * @property {(file: File) => Promise<void>} attach
 * @property {(id: string) => Promise<void>} retryUpload
 * @property {(id?: string) => void} clearPending
 */

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiling;

/**
 * A conversation with no view.
 * @param {Options} options
 * @returns {Promise<Store>}
 */
export async function createStore(options) {
  compiling ??= compile(new URL('./runtime/loquat_ui_bg.wasm', import.meta.url)).catch((error) => {
    compiling = undefined;
    throw error;
  });
  initSync({ module: await compiling });
  return newStore(options);
}
