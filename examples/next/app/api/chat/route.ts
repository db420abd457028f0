import { setTimeout as sleep } from 'node:timers/promises';
import { createHandler } from 'loquat/server';

export const POST = createHandler(async function* ({ signal }) {
  for (const word of 'Sunny, with a light wind from the west.'.split(/(?= )/)) {
    await sleep(40, undefined, { signal });
    yield word;
  }
  yield { type: 'ACTIVITY_SNAPSHOT', messageId: crypto.randomUUID(), activityType: 'forecast', content: { city: 'Lisbon', celsius: 25 } };
});
