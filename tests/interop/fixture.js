import { test as base } from '@playwright/test';

/** Gives tests `start`, which awaits a server and stops it afterwards. */
export const test = base.extend({
  start: async ({}, use) => {
    const servers = [];
    await use(async (starting) => {
      servers.push(await starting);
      return servers.at(-1);
    });
    for (const server of servers) server.stop();
  },
});

export const credentials = ({ token }) => (token ? { authorization: `Bearer ${token}` } : {});
