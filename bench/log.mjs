// Writes coding agents' logs of any size: prompts, thoughts, reads, commands and edits, with their envelopes.
import { closeSync, openSync, writeSync } from 'node:fs';

const WORDS = 'the parser keeps each value until its turn ends and a test shows why that matters für größere Dateien'.split(' ');

/** @param {number} seed */
function dice(seed) {
  let state = seed;
  const below = (/** @type {number} */ limit) => (state = (Math.imul(state, 1103515245) + 12345) >>> 0) % 65521 % limit;
  const many = (/** @type {number} */ count, /** @type {(index: number) => string} */ one) => Array.from({ length: count }, (_, index) => one(index));
  const word = () => WORDS[below(WORDS.length)];
  return {
    below,
    prose: (/** @type {number} */ words) => `${many(words, word).join(' ')}.`,
    code: (/** @type {number} */ lines) => many(lines, () => `${'\t'.repeat(below(3))}const ${word()} = read("${word()}", ${below(999)}); // ${word()}`).join('\n'),
  };
}

/** @typedef {{ id: string, prompt: string, thought: string, answer: string, calls: { id: string, command: string, output: string, edit?: string[] }[] }} Turn */

/** @type {Record<string, (turn: Turn, time: () => string) => object[]>} */
const FORMATS = {
  claude({ id, prompt, thought, answer, calls }, time) {
    let count = 0;
    const line = (/** @type {string} */ type, /** @type {object} */ message, more = {}) => ({
      parentUuid: `${id}-${count}`, isSidechain: false, userType: 'external', cwd: '/home/ada/garden', sessionId: '6d1f0c52-7f0e-4a55-9c7e-2b1d8e0a4c33',
      version: '2.1.0', gitBranch: 'main', type, message: { role: type, ...message }, uuid: `${id}-${++count}`, timestamp: time(), ...more,
    });
    const usage = { input_tokens: 4, cache_creation_input_tokens: 300, cache_read_input_tokens: 20_000, output_tokens: 90, service_tier: 'standard' };
    const says = (/** @type {object} */ block) => line('assistant', { id: `msg_${id}_${count}`, type: 'message', model: 'a-model', content: [block], stop_reason: null, usage });
    return [
      line('user', { content: prompt }),
      says({ type: 'thinking', thinking: thought, signature: 'c2lnbmVk'.repeat(40) }),
      ...calls.flatMap(({ id: call, command, output, edit }) => [
        says({ type: 'tool_use', id: call, name: edit ? 'Edit' : 'Bash', input: edit ? { file_path: 'src/beds.js', old_string: edit[0], new_string: edit[1] } : { command } }),
        line('user', { content: [{ tool_use_id: call, type: 'tool_result', content: output }] }, { toolUseResult: { stdout: output, stderr: '', interrupted: false } }),
      ]),
      says({ type: 'text', text: answer }),
    ];
  },
  codex({ prompt, thought, answer, calls }, time) {
    const line = (/** @type {string} */ type, /** @type {object} */ payload) => ({ timestamp: time(), type, payload });
    const says = (/** @type {string} */ role, /** @type {string} */ text) => [
      line('response_item', { type: 'message', role, content: [{ type: role === 'user' ? 'input_text' : 'output_text', text }] }),
      line('event_msg', { type: role === 'user' ? 'user_message' : 'agent_message', message: text }),
    ];
    return [
      ...says('user', prompt),
      line('response_item', { type: 'reasoning', summary: [{ type: 'summary_text', text: thought }], encrypted_content: 'c2VhbGVk'.repeat(120) }),
      ...calls.flatMap(({ id, command, output }) => [
        line('response_item', { type: 'function_call', name: 'exec_command', arguments: JSON.stringify({ cmd: command }), call_id: id }),
        line('response_item', { type: 'function_call_output', call_id: id, output: `Chunk ID: 1\nWall time: 0.2 seconds\nProcess exited with code 0\nOutput:\n${output}` }),
        line('event_msg', { type: 'token_count', info: { total_token_usage: { input_tokens: 20_000, output_tokens: 90 }, model_context_window: 258_400 } }),
      ]),
      ...says('assistant', answer),
      line('event_msg', { type: 'task_complete' }),
    ];
  },
};

export const LAST_ANSWER = 'This is the newest answer.';

/**
 * @param {string} path
 * @param {string} format
 * @param {number} bytes
 */
export function writeLog(path, format, bytes) {
  const [file, { below, prose, code }] = [openSync(path, 'w'), dice(8)];
  let [written, now] = [0, Date.UTC(2026, 0, 1)];
  for (let turn = 0, isLast = false; !isLast; turn++) {
    isLast = written >= bytes;
    const calls = Array.from({ length: 1 + below(6) }, (_, call) => ({
      id: `call_${turn}_${call}`,
      command: `grep -rn "${prose(2)}" src`,
      output: code(below(8) ? 1 + below(30) : below(400)),
      ...(below(4) === 0 && { edit: [code(4), code(6)] }),
    }));
    const parts = { id: `t${turn}`, prompt: prose(20), thought: prose(60), answer: isLast ? LAST_ANSWER : prose(80), calls };
    const records = FORMATS[format](parts, () => new Date((now += 900)).toISOString());
    written += writeSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  }
  closeSync(file);
}
