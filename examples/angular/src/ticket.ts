import { Component, computed, inject, input, output } from '@angular/core';
import { Flights } from './flights';

/** A component of the custom catalog. Its inputs come from the agent, and `press` takes its action. */
@Component({
  selector: 'app-ticket',
  template: `
    <span><strong>{{ from() }} → {{ to() }}</strong><small>{{ flight() }}, {{ departs() }}</small></span>
    <button [disabled]="isCheckedIn()" (click)="press.emit()">{{ isCheckedIn() ? 'Checked in' : 'Check in' }}</button>
  `,
})
export class Ticket {
  readonly flight = input.required<string>();
  readonly from = input('');
  readonly to = input('');
  readonly departs = input('');
  readonly press = output();

  private readonly flights = inject(Flights);
  protected readonly isCheckedIn = computed(() => this.flights.checkedIn().includes(this.flight()));
}
