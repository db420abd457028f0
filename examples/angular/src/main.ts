import { inject } from '@angular/core';
import { bootstrapApplication } from '@angular/platform-browser';
import { provideLoquat } from 'loquat/angular';
import { App } from './app';
import { Flights } from './flights';
import { Ticket } from './ticket';

const text = { type: 'string' };

bootstrapApplication(App, {
  providers: [
    provideLoquat({
      endpoint: '/agent',
      catalog: {
        catalogId: 'https://example.com/flights',
        components: {
          Ticket: {
            description: 'A flight, with a button to check in',
            schema: { properties: { flight: text, from: text, to: text, departs: text, action: { type: 'object' } }, required: ['flight'] },
            component: Ticket,
          },
        },
      },
      handlers: {
        checkIn({ context }) {
          inject(Flights).checkIn(context.flight);
          return { role: 'developer', content: { checkedIn: context.flight } };
        },
      },
    }),
  ],
}).catch(console.error);
