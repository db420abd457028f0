import { StrictMode, createContext, use, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { type CardProps, Chat, ChatProvider, useChat, useFrontendTool } from 'loquat/react';

const Currency = createContext('EUR');

/** It shows inside the conversation, and has the context of the page. */
function Offer({ data }: CardProps<{ fruit: string; price: number }>) {
  const { send } = useChat();
  const price = data.price.toLocaleString('en', { style: 'currency', currency: use(Currency) });
  return (
    <article className="offer">
      <strong>{data.fruit}</strong> {price}
      <button onClick={() => send(`Add ${data.fruit}`)}>Add</button>
    </article>
  );
}

function Basket() {
  const [fruits, setFruits] = useState<string[]>([]);
  useFrontendTool<{ fruit: string }>({
    name: 'addToBasket',
    description: 'Puts a fruit in the basket',
    parameters: { type: 'object', properties: { fruit: { type: 'string' } }, required: ['fruit'] },
    label: 'Added to the basket',
    handler({ fruit }) {
      setFruits([...fruits, fruit]);
      return { count: fruits.length + 1 };
    },
  });
  return <ul aria-label="Basket">{fruits.map((fruit, index) => <li key={index}>{fruit}</li>)}</ul>;
}

function Shop() {
  const [currency, setCurrency] = useState('EUR');
  return (
    <Currency value={currency}>
      <ChatProvider endpoint="/agent">
        <main>
          <aside>
            <h1>Your basket</h1>
            <select aria-label="Currency" value={currency} onChange={(event) => setCurrency(event.target.value)}>
              <option>EUR</option>
              <option>USD</option>
            </select>
            <Basket />
          </aside>
          <Chat prompts={['What is in season?']} cards={{ offer: Offer }} />
        </main>
      </ChatProvider>
    </Currency>
  );
}

createRoot(document.getElementById('root')!).render(<StrictMode><Shop /></StrictMode>);
