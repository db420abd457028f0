import { Component, inject } from '@angular/core';
import { LoquatChat, LoquatStore, registerFrontendTool } from 'loquat/angular';
import { Flights } from './flights';

@Component({
  selector: 'app-root',
  imports: [LoquatChat],
  template: `
    <main>
      <aside>
        <h1>Flights</h1>
        <p role="status">{{ assistant.running() ? 'The assistant is working…' : flights.found().length + ' found' }}</p>
        <ul aria-label="Flights">
          @for (flight of flights.found(); track flight.id) {
            <li>{{ flight.from }} → {{ flight.to }} <small>{{ flight.id }}, {{ flight.departs }}</small></li>
          }
        </ul>
      </aside>
      <loquat-chat [prompts]="['Find flights from Graz to Hamburg']" />
    </main>
  `,
})
export class App {
  protected readonly flights = inject(Flights);
  protected readonly assistant = inject(LoquatStore);

  constructor() {
    registerFrontendTool<{ from: string; to: string }>({
      name: 'findFlights',
      description: 'Finds flights between two cities, and shows them on the page',
      parameters: { type: 'object', properties: { from: { type: 'string' }, to: { type: 'string' } }, required: ['from', 'to'] },
      label: 'Found flights',
      icon: 'search',
      handler: ({ from, to }) => inject(Flights).find(from, to),
    });
  }
}
