// The same turn in each format, as frames in stages: `start` shows a running call and "Draft", and
// `end` takes that text back and leaves the call done and "It is sunny.".
const of = (type, fields) => ({ type, ...fields });
const ids = { threadId: 't', runId: 'r' };
const suggestion = { city: 'Graz' };

export const FORMATS = {
  'ag-ui': {
    question: (body) => body.messages.at(-1).content,
    start: [
      of('RUN_STARTED', ids),
      of('TOOL_CALL_CHUNK', { toolCallId: 'c', toolCallName: 'weather', delta: '{}' }),
      of('TEXT_MESSAGE_CHUNK', { messageId: 'm', delta: 'Draft' }),
    ],
    end: [
      of('TOOL_CALL_RESULT', { messageId: 'c-result', toolCallId: 'c', content: 'Sun' }),
      of('CUSTOM', { name: 'suggestion', value: suggestion }),
      of('CUSTOM', { name: 'loquat.rewrite', value: { id: 'm', of: 'text', text: 'It is sunny.' } }),
      of('RUN_FINISHED', ids),
    ],
  },
  'ai-sdk': {
    question: (body) => body.messages.at(-1).parts[0].text,
    start: [
      of('start'),
      of('start-step'),
      of('tool-input-available', { toolCallId: 'c', toolName: 'weather', input: {} }),
      of('finish-step'),
      of('start-step'),
      of('text-start', { id: '0' }),
      of('text-delta', { id: '0', delta: 'Draft' }),
    ],
    end: [
      of('reset-step'),
      of('tool-output-available', { toolCallId: 'c', output: 'Sun' }),
      of('data-suggestion', { data: suggestion, transient: true }),
      of('text-start', { id: '0' }),
      of('text-delta', { id: '0', delta: 'It is sunny.' }),
      of('text-end', { id: '0' }),
      of('finish'),
    ],
  },
  agentkit: {
    question: (body) => body.text,
    start: [
      of('loaded', { turnId: 'r', provider: 'p', model: 'm' }),
      of('tool', { name: 'weather', phase: 'start' }),
      of('token', { delta: 'Draft' }),
    ],
    end: [
      of('tool', { name: 'weather', phase: 'end' }),
      of('suggestion', suggestion),
      of('token', { delta: 'It is' }),
      of('message', { text: 'It is sunny.' }),
      of('done', { turnId: 'r' }),
    ],
  },
  'agentic-sse': {
    question: (body) => body.message,
    start: [of('tool_use', { tool: 'weather', input: {}, round: 1 }), of('text', { content: 'Draft' })],
    end: [
      of('tool_result', { tool: 'weather', summary: 'Sun' }),
      of('suggestion', suggestion),
      of('text_bulk', { content: 'It is sunny.' }),
      of('done'),
    ],
  },
};

/** A whole AgentKit answer. */
export const answer = (text) => [of('token', { delta: text }), of('message', { text }), of('done', { turnId: 'r' })];
