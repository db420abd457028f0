// A panic in WebAssembly would take down every chat on the page, so this mixes all that can happen to one.
import { fence, history, paragraphs } from './support/content.js';
import { expect, setAttribute, test } from './support/test.js';

const PIECES = [paragraphs(40), '**bo', '\n\n```js\n', 'let é = "😀";\n'.repeat(40), '\n```\n\n', '\n\n| a | b |\n|-|-|\n', '| 枇 | 2 |\n'.repeat(40), '\n- item'.repeat(40), '\n\n$x^2$ [a][b]', '\n\n[b]: /c\n\n', fence('', 'x')];

for (const seed of [1, 2]) {
  test(`a random walk leaves the chat working (seed ${seed})`, async ({ page, chat }) => {
    let state = seed;
    const below = (limit) => Math.floor(((state = (state * 48_271) % 2_147_483_647) / 2_147_483_647) * limit);
    const again = async (method, ...values) => {
      await chat.call('stop');
      await chat.call(method, ...values);
      run = await chat.agent.next();
    };
    let run = await chat.ask();
    const say = () => run.say(PIECES[below(PIECES.length)]);
    const moves = [
      say,
      say,
      say,
      say,
      () => run.think(PIECES[below(PIECES.length)]),
      () => run.endMessage().call(`c${state}`, 'tool').result(`c${state}`, 'line\n'.repeat(100)),
      () => run.endMessage().snapshot(history(1 + below(60)).filter((_, index) => index === 0 || below(4))),
      () => chat.scrollTo(below(5) / 4),
      () => chat.scrollBy(below(2_000) - 1_000),
      () => page.setViewportSize({ width: 350 + below(800), height: 400 + below(500) }),
      () => chat.transcript.evaluate((scroller) => scroller.querySelector('[aria-expanded]')?.click()),
      () => chat.transcript.evaluate((scroller) => getSelection().selectAllChildren(scroller.querySelector('p, pre') ?? document.head)),
      () => setAttribute(chat.element, 'allow-urls', `/${state}/`),
      () => again('send', 'More'),
      () => again('retry'),
      () => chat.call('hydrate', history(1 + below(60))).then(() => again('retry')),
    ];
    for (let step = 0; step < 70; step++) {
      await moves[below(moves.length)]();
      await chat.view();
    }
    await again('send', 'Last');
    run.say(`${paragraphs(40)}The end`).finish();
    await expect(chat.transcript.getByText('The end')).toBeInViewport();
    for (const fraction of [0, 0.3, 0.7]) {
      await chat.scrollTo(fraction);
      expect((await chat.view()).blank).toBeLessThan(150);
    }
  });
}
