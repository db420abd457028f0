// Gives a test all that it needs to write a React page.
import * as loquat from 'loquat/react';
import * as React from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';

const root = createRoot(document.querySelector('main'), { onCaughtError: (error) => reportError(error) });
const show = (tree) => flushSync(() => root.render(React.createElement(React.StrictMode, null, tree)));

globalThis.kit = { ...React, ...loquat, h: React.createElement, show };
