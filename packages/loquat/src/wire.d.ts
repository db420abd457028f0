// Generated from the Rust types by crates/loquat-headless/tests/types.

/** An AG-UI event. What AG-UI lacks travels as `CUSTOM` events named `loquat.*`. */
export type AgentEvent =
  | { role: 'assistant' | 'developer' | 'system' | 'user'; type: 'TEXT_MESSAGE_START'; messageId: string; metadata?: Record<string, any>; name?: string; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { role: 'reasoning'; type: 'REASONING_MESSAGE_START'; messageId: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { role: 'tool'; type: 'TOOL_CALL_RESULT'; content: Part[] | string; messageId: string; toolCallId: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'ACTIVITY_DELTA'; activityType: string; messageId: string; patch: any[]; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'ACTIVITY_SNAPSHOT'; activityType: string; content: any; messageId: string; metadata?: Record<string, any>; rawEvent?: any; replace?: boolean; subagentRunId?: string; timestamp?: number }
  | { type: 'CUSTOM'; name: string; value: any; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'MESSAGES_SNAPSHOT'; messages: Message[]; metadata?: Record<string, any>; rawEvent?: any; timestamp?: number }
  | { type: 'RAW'; event: any; metadata?: Record<string, any>; rawEvent?: any; source?: string; subagentRunId?: string; timestamp?: number }
  | { type: 'REASONING_ENCRYPTED_VALUE'; encryptedValue: string; entityId: string; subtype: 'message' | 'tool-call'; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'REASONING_END'; messageId: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'REASONING_MESSAGE_CONTENT'; delta: string; messageId: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'REASONING_MESSAGE_END'; messageId: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'REASONING_START'; messageId: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'RUN_ERROR'; message: string; code?: string; metadata?: Record<string, any>; rawEvent?: any; timestamp?: number; usage?: Usage[] }
  | { type: 'RUN_FINISHED'; runId: string; threadId: string; metadata?: Record<string, any>; outcome?: { type: 'cancelled' } | { type: 'interrupt'; interrupts: Interrupt[] } | { type: 'success'; pendingToolCallIds?: string[] }; rawEvent?: any; result?: any; timestamp?: number; usage?: Usage[] }
  | { type: 'RUN_STARTED'; protocolVersion: '1.0'; runId: string; threadId: string; input?: RunInput; metadata?: Record<string, any>; parentRunId?: string; rawEvent?: any; timestamp?: number }
  | { type: 'STATE_DELTA'; delta: any[]; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'STATE_SNAPSHOT'; snapshot: any; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'STEP_FINISHED'; stepName: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'STEP_STARTED'; stepName: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'SUBAGENT_ERROR'; message: string; subagentRunId: string; code?: string; metadata?: Record<string, any>; rawEvent?: any; timestamp?: number }
  | { type: 'SUBAGENT_FINISHED'; subagentRunId: string; metadata?: Record<string, any>; outcome?: { type: 'success' } | { type: 'suspended'; interruptIds?: string[] }; rawEvent?: any; result?: any; timestamp?: number }
  | { type: 'SUBAGENT_STARTED'; name: string; subagentRunId: string; description?: string; metadata?: Record<string, any>; parentMessageId?: string; parentSubagentRunId?: string; parentToolCallId?: string; rawEvent?: any; timestamp?: number }
  | { type: 'TEXT_MESSAGE_CONTENT'; delta: string; messageId: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'TEXT_MESSAGE_END'; messageId: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'TOOL_CALL_ARGS'; delta: string; toolCallId: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'TOOL_CALL_END'; toolCallId: string; metadata?: Record<string, any>; rawEvent?: any; subagentRunId?: string; timestamp?: number }
  | { type: 'TOOL_CALL_START'; toolCallId: string; toolCallName: string; metadata?: Record<string, any>; parentMessageId?: string; rawEvent?: any; subagentRunId?: string; timestamp?: number };

/** A fact for the agent. */
export type Context = { description: string; value: string };

/** A fault in a stream that was read anyway. `event` counts from 1. */
export type Diagnostic = { event: number; message: string; rule: string; severity: 'violation' | 'warning' };

/** A question that a run stopped for. */
export type Interrupt = { id: string; reason: string; expiresAt?: string; message?: string; metadata?: Record<string, any>; responseSchema?: any; subagentRunId?: string; toolCallId?: string };

/** An AG-UI message. */
export type Message =
  | { role: 'activity'; activityType: string; content: any; id: string; encryptedValue?: string; metadata?: Record<string, any>; subagentRunId?: string }
  | { role: 'assistant'; id: string; content?: string; encryptedValue?: string; metadata?: Record<string, any>; name?: string; subagentRunId?: string; toolCalls?: ToolCall[] }
  | { role: 'developer'; content: string; id: string; encryptedValue?: string; metadata?: Record<string, any>; name?: string; subagentRunId?: string }
  | { role: 'reasoning'; content: string; id: string; encryptedValue?: string; metadata?: Record<string, any>; subagentRunId?: string }
  | { role: 'system'; content: string; id: string; encryptedValue?: string; metadata?: Record<string, any>; name?: string; subagentRunId?: string }
  | { role: 'tool'; content: Part[] | string; id: string; toolCallId: string; encryptedValue?: string; error?: string; metadata?: Record<string, any>; subagentRunId?: string }
  | { role: 'user'; content: Part[] | string; id: string; encryptedValue?: string; metadata?: Record<string, any>; name?: string; subagentRunId?: string };

/** A piece of what a person or a tool said. */
export type Part =
  | { type: 'audio'; source: Source; id?: string; metadata?: Record<string, any> }
  | { type: 'document'; source: Source; id?: string; metadata?: Record<string, any> }
  | { type: 'image'; source: Source; id?: string; metadata?: Record<string, any> }
  | { type: 'text'; text: string; id?: string; metadata?: Record<string, any> }
  | { type: 'video'; source: Source; id?: string; metadata?: Record<string, any> };

/** A wire format. */
export type Protocol =
  | 'ag-ui'
  | 'agentic-sse'
  | 'agentkit'
  | 'ai-sdk';

/** The answer to an interrupt. */
export type Resume = { interruptId: string; status: 'cancelled' | 'resolved'; metadata?: Record<string, any>; payload?: any };

/** What an agent is given to run on. */
export type RunInput = { context: Context[]; forwardedProps: any; messages: Message[]; protocolVersion: '1.0'; runId: string; state: any; threadId: string; tools: Tool[]; parentRunId?: string; resume?: Resume[] };

/** Where the bytes of a file are. */
export type Source =
  | { type: 'data'; mimeType: string; value: string }
  | { type: 'file'; value: string; mimeType?: string; provider?: string }
  | { type: 'url'; value: string; mimeType?: string };

/** The durable identity of a stored file. It holds no URL. */
export type StoredAttachment = { kind: 'stored'; alt: string; contentHash: string; mime: string; relativePath: string; schemaVersion: number; sizeBytes: number };

/** A tool that the client runs. */
export type Tool = { description: string; name: string; metadata?: Record<string, any>; parameters?: any };

/** A call of a tool. Its arguments may never become valid JSON. */
export type ToolCall = { type: 'function'; function: { arguments: string; name: string }; id: string; encryptedValue?: string; metadata?: Record<string, any> };

/** What stands for a file that is lost. */
export type UnavailableAttachment = { kind: 'unavailable'; alt: string; reason: string; legacyUrl?: string };

/** Tokens spent with one model. An absent count is unknown. */
export type Usage = { cacheWriteInputTokens?: number; cachedInputTokens?: number; inputTokens?: number; model?: string; outputTokens?: number; provider?: string; reasoningTokens?: number; totalTokens?: number };
