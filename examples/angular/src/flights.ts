import { Injectable, signal } from '@angular/core';

const TIMETABLE = [
  { id: 'LQ 101', from: 'Graz', to: 'Hamburg', departs: '08:15' },
  { id: 'LQ 105', from: 'Graz', to: 'Hamburg', departs: '17:40' },
  { id: 'LQ 220', from: 'Graz', to: 'Paris', departs: '11:05' },
];

@Injectable({ providedIn: 'root' })
export class Flights {
  readonly found = signal<typeof TIMETABLE>([]);
  readonly checkedIn = signal<string[]>([]);

  find(from: string, to: string) {
    const route = `${from} ${to}`.toLowerCase();
    this.found.set(TIMETABLE.filter((flight) => `${flight.from} ${flight.to}`.toLowerCase() === route));
    return this.found();
  }

  checkIn(flight: string) {
    this.checkedIn.update((flights) => [...flights, flight]);
  }
}
