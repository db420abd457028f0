// The protocol's own client, which fails a run that breaks its rules, against the binary.
import { HttpAgent } from '@ag-ui/client';
import { expect } from '@playwright/test';
import { startLoquat, startPydantic } from '../agents/start.js';
import { credentials, test } from './fixture.js';

const connect = (loquat) => new HttpAgent({ url: `${loquat.origin}/agent`, headers: credentials(loquat) });

async function ask(client, content) {
  let last;
  client.addMessage({ id: crypto.randomUUID(), role: 'user', content });
  const { newMessages } = await client.runAgent({}, { onEvent: ({ event }) => void (last = event) });
  return { end: last.type, roles: newMessages.map(({ role }) => role).join(' '), messages: newMessages };
}

const ANSWERS = {
  'Show me some markdown': ['RUN_FINISHED', 'assistant', '- [x] '],
  'Write some code': ['RUN_FINISHED', 'assistant', '```rust'],
  'Explain it with math': ['RUN_FINISHED', 'assistant', '\\sum'],
  'Use your tools': ['RUN_FINISHED', 'reasoning assistant tool assistant tool assistant', 'Sunday'],
  'Reason through a puzzle': ['RUN_FINISHED', 'reasoning assistant', 'mixed'],
  'Give a long answer': ['RUN_FINISHED', 'assistant', '## 6. The end'],
  'Fail with an error': ['RUN_ERROR', 'assistant', 'about to fail'],
  'Cut the stream': ['TEXT_MESSAGE_CONTENT', 'assistant', 'in the middle of a'],
  'Cite your sources': ['RUN_FINISHED', 'assistant', 'rose family'],
  'Research it in depth': ['RUN_FINISHED', expect.stringMatching(/^reasoning( \w+)+ tool assistant$/), 'Tanaka'],
  'Fix a bug in my project': ['RUN_FINISHED', expect.stringMatching(/^activity assistant( \w+)+ activity assistant$/), '€3.78'],
  'Delegate to subagents': ['RUN_FINISHED', expect.stringMatching(/^reasoning( \w+)+ tool assistant$/), 'south corner'],
  'Ask me a question': ['RUN_FINISHED', 'assistant', 'One thing first'],
  'Give me a form': ['RUN_FINISHED', 'assistant', 'A few details'],
  'Ask for my approval': ['RUN_FINISHED', 'assistant', 'stop and ask'],
  'Propose some changes': ['RUN_FINISHED', 'assistant activity', 'care plan'],
  'Show a custom card': ['RUN_FINISHED', 'assistant activity', 'draws this card'],
  'Check in for my flight': ['RUN_FINISHED', 'assistant activity', 'A2UI surface'],
  'What can the composer do?': ['RUN_FINISHED', 'assistant', 'Attach'],
  'Anything else': ['RUN_FINISHED', 'assistant', 'scripted demo'],
};

test('reads every answer of the demo', async ({ start }) => {
  const loquat = await start(startLoquat());
  const page = await (await fetch(loquat.url)).text();
  const offered = JSON.parse(/prompts="(.*?)"/.exec(page)[1].replaceAll('&quot;', '"'));
  expect(new Set([...offered.flatMap(({ prompts }) => prompts), 'Anything else'])).toEqual(new Set(Object.keys(ANSWERS)));

  const runs = Object.entries(ANSWERS).map(async ([prompt, [end, roles, text]]) => {
    const answer = await ask(connect(loquat), prompt);
    expect(answer, prompt).toMatchObject({ end, roles });
    expect(answer.messages.findLast(({ role }) => role === 'assistant').content, prompt).toContain(text);
  });
  await Promise.all(runs);
});

test('holds two turns with pydantic-ai behind --agent, as it would without', async ({ start }) => {
  const pydantic = await start(startPydantic());
  const loquat = await start(startLoquat(['--agent', pydantic.url]));

  const converse = async (client) => {
    const turns = [await ask(client, 'What is the weather?'), await ask(client, 'And tomorrow?')];
    expect(turns.map(({ end }) => end)).toEqual(['RUN_FINISHED', 'RUN_FINISHED']);
    return client.messages.map(({ role, content, toolCalls }) => [role, content, toolCalls?.[0].function]);
  };
  const through = await converse(connect(loquat));
  // A second call of the tool would mean that its first result did not get back to the agent.
  expect(through.map(([role]) => role).join(' ')).toBe('user assistant tool assistant user assistant');
  expect(through[1][2].name).toBe('get_weather');
  expect(through[5][1]).toContain('Sunny, 21 degrees');
  expect(through).toEqual(await converse(new HttpAgent({ url: pydantic.url })));
});
