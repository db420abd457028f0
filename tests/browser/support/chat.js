// A `<loquat-chat>` as a person uses it.
import { expect } from '@playwright/test';

export const part = (scope, name) => scope.locator(`[part~="${name}"]`);

export class Chat {
  constructor(element, agent) {
    const button = (name) => element.getByRole('button', { name, exact: true });
    this.element = element;
    this.agent = agent;
    this.page = element.page();
    this.transcript = element.getByRole('region', { name: 'Conversation' });
    this.input = element.getByRole('textbox', { name: 'Message', exact: true });
    this.alert = element.getByRole('alert');
    this.sendButton = button('Send');
    this.stopButton = button('Stop');
    this.retryButton = button('Try again');
    this.loginButton = button('Sign in');
    this.jumpButton = button('Jump to latest');
    this.copyButton = button('Copy code');
    this.messages = part(element, 'message');
    this.status = part(element, 'status');
    this.bubbles = part(element, 'bubble');
    this.answers = part(element, 'markdown');
    this.reasoning = part(element, 'reasoning');
    this.thinking = part(element, 'thinking');
    this.tools = part(element, 'tool');
    this.ending = part(element, 'ending');
    this.files = part(element, 'attachment');
    this.threads = part(element, 'thread');
    this.versions = part(element, 'versions');
    this.button = button;
    this.queued = part(element, 'queue').getByRole('listitem');
  }

  async submit(text) {
    await this.input.fill(text);
    await this.input.press('Enter');
  }

  /** Sends a message and gives the run that it starts. */
  async ask(text = 'Hello') {
    await this.submit(text);
    return this.agent.next();
  }

  /** A whole turn. */
  async exchange(question, answer) {
    const run = await this.ask(question);
    run.say(answer).finish();
    await this.idle();
    return run;
  }

  /** A turn that leaves these messages in the transcript. */
  async load(messages) {
    (await this.ask()).snapshot(messages).finish();
    await this.idle();
  }

  /** The state of its store. */
  snapshot() {
    return this.element.evaluate((element) => element.store.snapshot());
  }

  /** Calls a method of the element, as the host's script would. */
  call(method, ...values) {
    return this.element.evaluate((element, [name, rest]) => element[name](...rest), [method, values]);
  }

  /** Sets properties of the element. */
  configure(properties) {
    return this.element.evaluate((element, given) => void Object.assign(element, given), properties);
  }

  /** Records the `detail` of each event of this name, and gives the function that reads them. */
  async record(name) {
    const heard = await this.element.evaluateHandle((element, type) => {
      const details = [];
      element.addEventListener(type, ({ detail }) => details.push(detail));
      return details;
    }, name);
    return () => heard.jsonValue();
  }

  /** Opens every thinking block that is folded. */
  async unfold() {
    const folded = this.thinking.locator('> [aria-expanded=false]');
    await expect(this.thinking.first()).toBeVisible();
    while (await folded.count()) await folded.first().click();
  }

  async idle() {
    await expect(this.sendButton).toBeVisible();
  }

  /** Waits until the transcript has not moved for a few frames. */
  async rest() {
    await this.transcript.evaluate(async (scroller) => {
      for (let still = 0, last; still < 4; last = scroller.scrollTop) {
        await new Promise(requestAnimationFrame);
        still = scroller.scrollTop === last ? still + 1 : 0;
      }
    });
  }

  /** Turns the wheel over the transcript; negative is up. */
  async wheel(pixels) {
    const { x, y, width, height } = await this.transcript.boundingBox();
    await this.page.mouse.move(x + width / 2, y + height / 2);
    await this.page.mouse.wheel(0, pixels);
  }

  /** Jumps as a drag of the scroll bar does: 0 is the start and 1 the end. */
  async scrollTo(fraction) {
    await this.transcript.evaluate((scroller, to) => {
      // The scroller is laid out from its end, so positions are negative.
      scroller.scrollTop = (to - 1) * (scroller.scrollHeight - scroller.clientHeight);
    }, fraction);
    await this.rest();
  }

  /** After the next frame: the text in the viewport, and the height of the tallest stretch with none. */
  view() {
    return this.transcript.evaluate(look, 0);
  }

  /** Scrolls by `pixels`, then gives the view. */
  scrollBy(pixels) {
    return this.transcript.evaluate(look, pixels);
  }

  /** The first match of `pattern` in the viewport, as a locator. */
  async landmark(pattern) {
    const [text] = pattern.exec((await this.view()).text);
    return this.transcript.getByText(text);
  }

  countElements() {
    return this.transcript.locator('*').count();
  }
}

async function look(scroller, pixels) {
  if (pixels) scroller.scrollBy(0, pixels);
  await new Promise(requestAnimationFrame);
  const { top, bottom } = scroller.getBoundingClientRect();
  const walker = document.createTreeWalker(scroller, NodeFilter.SHOW_TEXT);
  const range = new Range();
  let [text, blank, reached] = ['', 0, top];
  while (walker.nextNode()) {
    range.selectNodeContents(walker.currentNode);
    const lines = [...range.getClientRects()].filter((line) => line.bottom > top && line.top < bottom);
    if (lines.length) text += walker.currentNode.data;
    for (const line of lines) [blank, reached] = [Math.max(blank, line.top - reached), Math.max(reached, line.bottom)];
  }
  return { text, blank: Math.max(blank, bottom - reached) };
}
