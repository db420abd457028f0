// A conversation with a real model under llama.cpp. `cargo xtask local-model` installs both and runs this.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { startLoquat } from '../agents/start.js';
import { Chat, test as base, expect as usual } from './support/test.js';

const { LOQUAT_LLAMA: program, LOQUAT_GGUF: weights } = process.env;
const expect = usual.configure({ timeout: 240_000 });

const test = base.extend({
  llama: async ({}, use) => {
    const flags = ['--model', weights, '--host', '127.0.0.1', '--port', '0', '--ctx-size', '1024', '--parallel', '1', '--temp', '0', '--threads', '1'];
    const child = spawn(program, flags, { stdio: ['ignore', 'ignore', 'pipe'] });
    await use(
      await new Promise((resolve, reject) => {
        child.on('error', reject).on('exit', () => reject(new Error('llama-server exited')));
        createInterface(child.stderr).on('line', (line) => /listening on http/.test(line) && resolve(/http\S+/.exec(line)[0]));
      }),
    );
    child.kill('SIGKILL');
  },
  chat: async ({ llama, page }, use) => {
    const loquat = await startLoquat(['--model', 'smollm2', '--base-url', llama, '--tools', 'none'], { OPENAI_API_KEY: '' });
    await page.goto(loquat.url);
    await use(new Chat(page.locator('loquat-chat')));
    loquat.stop();
  },
});

test.skip(!program || !weights, 'It needs a real model: run `cargo xtask local-model`.');
test.setTimeout(900_000);

test('a real model answers, stops, remembers, and outlasts its context window', async ({ chat, llama }) => {
  const isWorking = async () => (await (await fetch(`${llama}/slots`)).json())[0].is_processing;
  async function ask(text) {
    const answers = async () => (await chat.snapshot()).messages.filter(({ role }) => role === 'assistant');
    const before = (await answers()).length;
    await chat.submit(text);
    await expect.poll(answers).toHaveLength(before + 1);
    await expect(chat.stopButton).toBeHidden();
    await expect(chat.alert).toHaveCount(0);
    return chat.answers.last().textContent();
  }

  expect(await ask('What is the capital of France?')).toContain('Paris');
  expect(await ask('And of Spain?')).toMatch(/capital.*Madrid/);

  await chat.submit('Write a long story about a dragon.');
  await expect(chat.answers.nth(2)).toContainText(/(\w+\W+){8}/);
  expect(await isWorking()).toBe(true);
  await chat.stopButton.click();
  await expect(chat.ending).toHaveText('Stopped.');
  await expect.poll(isWorking, { timeout: 10_000 }).toBe(false);
  const partial = await chat.answers.nth(2).textContent();
  await chat.page.reload();
  await expect(chat.answers.nth(2)).toHaveText(partial);

  const notes = Array.from({ length: 150 }, (_, number) => `Note ${number} is empty.`).join(' ');
  expect(await ask(`${notes}\n\nWhat is the capital of Italy? Answer in one word.`)).toMatch(/Rome/i);
  await usual(chat.transcript).toContainText('the first 3 exchanges were left out');
});
