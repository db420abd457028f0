// For demos and tests that need no agent.

/** @import { Transport, Turn } from './core.js' */

/**
 * A transport that answers each turn with the next list of frames, in any of the four formats.
 * An `Error` in a list is thrown at that point: give it a `status` to make it a refusal.
 * @param {(object | Error)[][]} script
 * @param {{ delay?: number } & Partial<Transport>} [options] Milliseconds before each frame, and other members.
 * @returns {Transport & { turns: Turn[] }} `turns` holds what it was sent.
 */
export function scriptedTransport(script, { delay = 0, ...members } = {}) {
  /** @type {Turn[]} */
  const turns = [];
  return {
    turns,
    capabilities: { cancel: 'disconnect' },
    async streamTurn(turn, onFrame, signal) {
      const frames = script[turns.push(turn) - 1];
      if (!frames) throw new Error(`The script has no answer for turn ${turns.length}.`);
      for (const frame of frames) {
        // oxlint-disable-next-line no-await-in-loop -- the frames come one after another
        if (delay) await new Promise((resolve) => void setTimeout(resolve, delay));
        if (signal.aborted) return;
        if (frame instanceof Error) throw frame;
        onFrame(frame);
      }
    },
    ...members,
  };
}
