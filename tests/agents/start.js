// Starts the servers that tests talk to, each on a free loopback port.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** `loquat serve` with these arguments. */
export function startLoquat(args = []) {
  return start(process.env.LOQUAT_BIN ?? inCheckout('target/debug/loquat'), ['serve', '--port', '0', ...args]);
}

/** A pydantic-ai agent, whose URL is its endpoint. */
export function startPydantic() {
  const python = process.env.LOQUAT_PYTHON ?? inCheckout('target/venv/bin/python');
  return start(python, [inCheckout('tests/agents/pydantic_agent.py')]);
}

/** A route of the AI SDK, whose URL is its endpoint. */
export function startAiSdk() {
  return start(process.execPath, [inCheckout('tests/agents/ai_sdk_agent.js')]);
}

async function start(program, args) {
  const env = { ...process.env, LOQUAT_TOKEN: '' };
  const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const stop = () => {
    process.off('exit', stop);
    child.kill();
  };
  process.on('exit', stop);
  const exited = once(child, 'exit').then(([status]) => {
    throw new Error(`${program} exited with status ${status}`);
  });
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  const { href, origin, searchParams } = new URL(/http\S+/.exec(line)[0]);
  return { url: href, origin, token: searchParams.get('token'), stop };
}
