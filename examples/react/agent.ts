// A scripted agent, in the place of yours.
import { createHandler } from 'loquat/server';

export const agent = createHandler(function* ({ input }) {
  const { role, content } = input.messages.at(-1)!;
  const fruit = /^add (.+)/i.exec(String(content))?.[1];
  if (role === 'tool') {
    yield `Done. Your basket holds ${JSON.parse(String(content)).count}.`;
  } else if (fruit) {
    yield { type: 'TOOL_CALL_CHUNK', toolCallId: crypto.randomUUID(), toolCallName: 'addToBasket', delta: JSON.stringify({ fruit }) };
  } else {
    yield '**Loquats** are at their best, at $\\frac{1}{2}$ of the usual price:\n\n```js\nconst price = 9 / 2;\n```';
    yield { type: 'ACTIVITY_SNAPSHOT', messageId: crypto.randomUUID(), activityType: 'offer', content: { fruit: 'Loquats', price: 4.5 } };
  }
});
