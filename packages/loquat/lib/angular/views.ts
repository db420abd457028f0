// Draws the host's components and templates in the places that the element offers.
import {
  ApplicationRef, EnvironmentInjector, type Injector, TemplateRef, type Type, type ViewRef,
  createComponent, reflectComponentType, runInInjectionContext, untracked,
} from '@angular/core';
import { Adapter, controlsOf } from '../adapter.js';
import type { Values } from '../binding.js';

interface Drawn {
  view: ViewRef;
  assign(props: Values): void;
  destroy(): void;
}

function drawComponent(type: Type<any>, container: HTMLElement, injector: Injector, isControl: boolean): Drawn {
  const mirror = reflectComponentType(type);
  if (!mirror) throw new TypeError(`Loquat needs a component or a template, and ${type.name ?? type} is neither.`);
  const component = createComponent(type, { environmentInjector: injector.get(EnvironmentInjector), elementInjector: injector });
  container.append(component.location.nativeElement);
  const { input, press } = controlsOf(container);
  const listeners: Values = isControl ? { valueChange: input, press } : {};
  const subscriptions = mirror.outputs
    .filter(({ templateName }) => Object.hasOwn(listeners, templateName))
    .map(({ propName, templateName }) => component.instance[propName].subscribe(listeners[templateName]));
  const given = new Set<string>();
  return {
    view: component.hostView,
    assign(props) {
      // An input keeps its default until it has had a value.
      for (const { templateName: name } of mirror.inputs) {
        if (Object.hasOwn(props, name) && props[name] !== undefined) given.add(name);
        if (given.has(name)) component.setInput(name, props[name]);
      }
    },
    destroy() {
      subscriptions.forEach((subscription) => subscription.unsubscribe());
      component.destroy();
    },
  };
}

function drawTemplate(template: TemplateRef<Values>, container: HTMLElement, injector: Injector): Drawn {
  let current: Values = {};
  const context = new Proxy({}, {
    get: (_, name: string) => (name === '$implicit' ? (current['data'] ?? current['args'] ?? current['code'] ?? current['token']) : current[name]),
  });
  const view = template.createEmbeddedView(context, injector);
  container.append(...view.rootNodes);
  return {
    view,
    assign(props) {
      current = props;
      view.markForCheck();
    },
    destroy: () => view.destroy(),
  };
}

function draw(view: any, container: HTMLElement, injector: Injector, isControl: boolean, props: Values) {
  const drawn = view instanceof TemplateRef ? drawTemplate(view, container, injector) : drawComponent(view, container, injector, isControl);
  try {
    injector.get(ApplicationRef).attachView(drawn.view);
    drawn.assign(props);
    // The element measures the row before Angular's next turn.
    drawn.view.detectChanges();
  } catch (error) {
    drawn.destroy();
    throw error;
  }
  return drawn;
}

/** An adapter whose components and functions can inject all that `injector` has. */
export const adapterFor = (injector: Injector) =>
  new Adapter({
    renamed: { component: 'render', inputs: 'props' },
    // The element may call back while an effect sets one of its properties.
    call: (action) => untracked(() => runInInjectionContext(injector, action)),
    mount(container, first, viewOf, isControl) {
      let [view, props] = [viewOf(), first ?? {}];
      const drawView = () => untracked(() => draw(view, container, injector, isControl, props));
      let drawn = drawView();
      return {
        update(next) {
          props = next ?? {};
          if (!drawn.view.destroyed) untracked(() => drawn.assign(props));
        },
        unmount: () => untracked(drawn.destroy),
        refresh() {
          if (!viewOf() || viewOf() === view) return;
          untracked(drawn.destroy);
          container.replaceChildren();
          view = viewOf();
          drawn = drawView();
        },
      };
    },
  });
