// A scripted agent, in the place of a model: it calls the page's tool, and lays out what that found.
import { createHandler } from 'loquat/server';

function surfaceOf(flights) {
  const components = [
    { id: 'root', component: 'Column', children: flights.map(({ id }) => id) },
    ...flights.map(({ id, from, to, departs }) => ({
      id, component: 'Ticket', flight: id, from, to, departs,
      action: { event: { name: 'checkIn', context: { flight: id } } },
    })),
  ];
  const surfaceId = crypto.randomUUID();
  const operations = [{ version: '1.0', createSurface: { surfaceId, catalogId: 'https://example.com/flights', components } }];
  return { type: 'ACTIVITY_SNAPSHOT', messageId: surfaceId, activityType: 'a2ui-surface', content: { operations } };
}

export const agent = createHandler(function* ({ input }) {
  const { role, content } = input.messages.at(-1);
  if (role === 'user') {
    const [, from = 'Graz', to = 'Hamburg'] = /from (\S+) to (\p{L}+)/iu.exec(content) ?? [];
    yield { type: 'TOOL_CALL_CHUNK', toolCallId: crypto.randomUUID(), toolCallName: 'findFlights', delta: JSON.stringify({ from, to }) };
  } else if (role === 'tool') {
    const flights = JSON.parse(content);
    yield flights.length > 0 ? 'These flights leave today.' : 'I found no such flight.';
    if (flights.length > 0) yield surfaceOf(flights);
  } else {
    yield `You are checked in for **${JSON.parse(content).checkedIn}**. Have a good flight.`;
  }
});
