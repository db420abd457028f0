// All that needs no DOM: the store, the decoders, the projection, the attachment contract and their types.
export * from '../src/core.js';
export type {
  AgentEvent, Context, Diagnostic, Part, Resume, RunInput, Source, StoredAttachment, Tool, ToolCall, UnavailableAttachment, Usage,
} from '../src/wire.js';
export * from './attachments.js';
export * from './streams.js';
