import { Directive, TemplateRef, inject, input } from '@angular/core';
import type { CardProps, ToolProps } from '../views.js';

/** Draws the cards of one type: `<ng-template loquatCard="refund" let-data>`, inside a chat or a piece. */
@Directive({ selector: 'ng-template[loquatCard]' })
export class LoquatCard {
  readonly loquatCard = input.required<string>();
  readonly template: TemplateRef<unknown> = inject(TemplateRef);

  static ngTemplateContextGuard(_directive: LoquatCard, _context: unknown): _context is CardProps & { $implicit: any } {
    return true;
  }
}

/** Draws the calls of one tool: `<ng-template loquatTool="search" let-args let-status="status">`. */
@Directive({ selector: 'ng-template[loquatTool]' })
export class LoquatTool {
  readonly loquatTool = input.required<string>();
  readonly template: TemplateRef<unknown> = inject(TemplateRef);

  static ngTemplateContextGuard(_directive: LoquatTool, _context: unknown): _context is ToolProps & { $implicit: any } {
    return true;
  }
}
