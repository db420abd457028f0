// The binary against tokens that Node's own cryptography signs.
import { constants, createHmac, generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect } from '@playwright/test';
import { startLoquat } from '../agents/start.js';
import { test } from './fixture.js';

const SECRET = 's'.repeat(32);
const NAMES = ['--jwt-issuer', 'https://issuer.test', '--jwt-audience', 'chat'];
const now = () => Math.floor(Date.now() / 1000);
const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

function keyPair(kid, type, options) {
  const { publicKey, privateKey } = generateKeyPairSync(type, options);
  return { kid, key: privateKey, jwk: { ...publicKey.export({ format: 'jwk' }), kid } };
}

function jwt(alg, { kid, key }, claims = {}) {
  const usual = { sub: 'ann', iss: 'https://issuer.test', aud: ['other', 'chat'], exp: now() + 600 };
  const text = `${encode({ alg, kid })}.${encode({ ...usual, ...claims })}`;
  const hash = alg === 'EdDSA' ? null : `sha${alg.slice(2)}`;
  const padding = alg.startsWith('PS') && { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_DIGEST };
  const signature = alg.startsWith('HS')
    ? createHmac(hash, key).update(text).digest()
    : sign(hash, Buffer.from(text), { key, dsaEncoding: 'ieee-p1363', ...padding });
  return `${text}.${signature.toString('base64url')}`;
}

async function startIssuer(keys) {
  const issuer = { keys, fetches: 0, stop: () => server.close() };
  const server = createServer((_, response) => {
    issuer.fetches += 1;
    response.writeHead(issuer.keys ? 200 : 500).end(JSON.stringify({ keys: issuer.keys }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(issuer, { flags: ['--jwt-jwks', `http://127.0.0.1:${server.address().port}/keys`, ...NAMES] });
}

const call = ({ origin }, token, path, init) => fetch(origin + path, { ...init, headers: { authorization: `Bearer ${token}` } });

/** "admitted", or the status and the reason. */
async function verdict(loquat, token) {
  const response = await call(loquat, token, '/');
  return response.ok ? 'admitted' : `${response.status} ${(await response.json()).detail}`;
}

test('each algorithm is verified', async ({ start }) => {
  const rsa = keyPair('r', 'rsa', { modulusLength: 2048 });
  const signers = { ES256: keyPair('p256', 'ec', { namedCurve: 'P-256' }), ES384: keyPair('p384', 'ec', { namedCurve: 'P-384' }), EdDSA: keyPair('ed', 'ed25519') };
  const issuer = await start(startIssuer([{ kty: 'unheard-of' }, rsa.jwk, ...Object.values(signers).map(({ jwk }) => jwk)]));
  for (const bits of [256, 384, 512]) Object.assign(signers, { [`RS${bits}`]: rsa, [`PS${bits}`]: rsa, [`HS${bits}`]: { key: SECRET } });
  const loquat = await start(startLoquat(issuer.flags, { LOQUAT_JWT_SECRET: SECRET }));
  await Promise.all(
    Object.entries(signers).map(async ([alg, signer]) => {
      const [header, , signature] = jwt(alg, signer).split('.');
      const altered = [header, jwt(alg, signer, { sub: 'bob' }).split('.')[1], signature].join('.');
      expect(await verdict(loquat, jwt(alg, signer)), alg).toBe('admitted');
      expect(await verdict(loquat, jwt(alg, { key: signer.key })), alg).toBe('admitted');
      expect(await verdict(loquat, altered), alg).toMatch(/^401 .* not signed/);
    }),
  );
});

test('a token must be current, from the issuer and for the audience', async ({ start }) => {
  const loquat = await start(startLoquat([...NAMES, '--guests'], { LOQUAT_JWT_SECRET: SECRET }));
  const refusals = [
    [{ exp: now() - 120 }, 'has expired'],
    [{ nbf: now() + 120 }, 'is not valid yet'],
    [{ iss: 'https://other.test' }, 'is from another issuer'],
    [{ aud: 'other' }, 'is for another audience'],
    [{ sub: '' }, 'lacks the claim sub'],
    ...['exp', 'iss', 'aud', 'sub'].map((claim) => [{ [claim]: undefined }, `lacks the claim ${claim}`]),
  ];
  const verdicts = await Promise.all(refusals.map(([claims]) => verdict(loquat, jwt('HS256', { key: SECRET }, claims))));
  expect(verdicts).toEqual(refusals.map(([, reason]) => expect.stringContaining(`401 The token ${reason}`)));
  expect(await verdict(loquat, `${encode({ alg: 'none' })}.${jwt('HS256', { key: SECRET }).split('.')[1]}.`)).toMatch(/^401/);
});

test('a user keeps their files when the secret is rotated, and nobody else sees them', async ({ start }) => {
  const next = 'n'.repeat(32);
  const loquat = await start(startLoquat(NAMES, { LOQUAT_JWT_SECRET: `${next}\n`, LOQUAT_JWT_OLD_SECRET: SECRET }));
  const upload = await call(loquat, jwt('HS256', { key: SECRET }), '/threads/t/attachments', { method: 'POST', body: 'abc' });
  const path = `/threads/t/attachments/${(await upload.json()).assetId}`;
  const tokens = [jwt('HS256', { key: next }), jwt('HS256', { key: next }, { sub: 'bob' }), loquat.token, jwt('HS256', { key: 'x'.repeat(32) }), ''];
  expect(await Promise.all(tokens.map(async (token) => (await call(loquat, token, path)).status))).toEqual([200, 404, 404, 401, 401]);
});

test('keys rotate without a restart, and outlast an issuer that is down', async ({ start }) => {
  const [first, second] = ['first', 'second'].map((kid) => keyPair(kid, 'ed25519'));
  const issuer = await start(startIssuer([first.jwk]));
  const loquat = await start(startLoquat(issuer.flags));
  expect(await verdict(loquat, jwt('EdDSA', first))).toBe('admitted');

  issuer.keys = undefined;
  expect(await verdict(loquat, jwt('EdDSA', second))).toMatch(/^503/);
  expect(await verdict(loquat, jwt('EdDSA', first))).toBe('admitted');

  issuer.keys = [second.jwk];
  expect(await verdict(loquat, jwt('EdDSA', second))).toBe('admitted');
  const before = issuer.fetches;
  const verdicts = await Promise.all(Array.from({ length: 20 }, () => verdict(loquat, jwt('EdDSA', first))));
  expect(verdicts).toEqual(verdicts.map(() => expect.stringMatching(/^401/)));
  expect(issuer.fetches - before).toBeLessThan(4);
});

test('a published key signs only what it is meant to', async ({ start }) => {
  const rsa = keyPair('r', 'rsa', { modulusLength: 2048 });
  const shared = { kty: 'oct', kid: 'shared', k: Buffer.from(SECRET).toString('base64url') };
  const issuer = await start(startIssuer([{ ...rsa.jwk, alg: 'RS256' }, { ...rsa.jwk, kid: 'enc', use: 'enc' }, shared]));
  const loquat = await start(startLoquat(issuer.flags));
  const tokens = [jwt('RS256', rsa), jwt('PS256', rsa), jwt('RS256', { ...rsa, kid: 'enc' }), jwt('HS256', { kid: 'shared', key: SECRET })];
  expect(await Promise.all(tokens.map(async (token) => (await call(loquat, token, '/')).status))).toEqual([200, 401, 401, 401]);
});
