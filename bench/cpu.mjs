// What one answer costs a page.
import { setTimeout as sleep } from 'node:timers/promises';
import { LAST_WORDS } from './answer.mjs';

/** Opens the site's page and, after `prepare(page)`, has `frames` sent `gap` milliseconds apart. Gives the main thread's milliseconds. */
export async function cpuOfAnswer(browser, site, frames, gap, prepare) {
  const written = new Promise((resolve) => {
    site.agent.accept = async (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      const start = performance.now();
      for (const [index, frame] of (gap ? frames : [frames.join('')]).entries()) {
        const wait = start + index * gap - performance.now();
        if (wait > 0) await sleep(wait);
        response.write(frame);
      }
      response.end(resolve);
    };
  });
  const page = await browser.newPage({ viewport: { width: 1000, height: 800 } });
  const devtools = await page.context().newCDPSession(page);
  const cpu = async () => {
    await sleep(300);
    const { metrics } = await devtools.send('Performance.getMetrics');
    return 1000 * (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? NaN);
  };
  await page.goto(site.origin);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.locator('.send').waitFor();
  await prepare?.(page);
  await page.locator('textarea').fill('Go');
  const before = await cpu();
  await page.keyboard.press('Enter');
  await written;
  const spent = (await cpu()) - before;
  await page.locator('.transcript').getByText(LAST_WORDS).waitFor();
  await page.close();
  return spent;
}
