// Loquat needs nothing here. The second plugin only serves the example's agent.
import react from '@vitejs/plugin-react';
import { toNodeListener } from 'loquat/node';
import type { Connect } from 'vite';
import { agent } from './agent.ts';

const serve = ({ middlewares }: { middlewares: Connect.Server }) => void middlewares.use('/agent', toNodeListener(agent));

export default { plugins: [react(), { name: 'agent', configureServer: serve, configurePreviewServer: serve }] };
