import * as z from 'zod';
import { readJson } from '../config/parse.ts';
import { validate } from '../config/validate.ts';
import type { Account } from './account.ts';

/** Codex holds a window's length in seconds, in 32 bits. */
const MAX_WINDOW_MINUTES = Math.floor(2 ** 31 / 60);

const window = z
  .strictObject({
    usedPercent: z.number().min(0).max(100),
    windowMinutes: z.int().min(1).max(MAX_WINDOW_MINUTES),
  })
  .nullable();

const balance = z.union([
  z.number(),
  z.string().regex(/^-?\d+(\.\d+)?$/, 'expected a number such as "12.50"'),
]);

const credits = z.strictObject({
  hasCredits: z.boolean(),
  unlimited: z.boolean(),
  balance: balance.nullable(),
});

/** Any plan is accepted, because releases add new ones. Codex calls one that it does not know `unknown`. */
export const ACCOUNT = z.strictObject({
  type: z.enum(['chatgpt', 'apiKey', 'none']),
  plan: z.string().min(1).optional(),
  limits: z.strictObject({ primary: window, secondary: window }).partial().optional(),
  credits: credits.partial().nullable().optional(),
});

/** Checks an account that is given as an object, or as the path of a JSON file. */
export async function loadAccount(account: string | Account): Promise<Account> {
  if (typeof account === 'string') return validate(ACCOUNT, await readJson(account)) as Account;
  return validate(z.object({ account: ACCOUNT }), { value: { account } }).account as Account;
}
