import { Chat } from 'loquat/react';
import { Forecast } from './forecast';

export default function Page() {
  return <Chat endpoint="/api/chat" prompts={['How is the weather in Lisbon?']} cards={{ forecast: Forecast }} />;
}
