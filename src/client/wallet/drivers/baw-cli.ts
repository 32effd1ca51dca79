// Binance's `baw` program, as its documents describe it. A reply of any other shape is an error.
import { execFile } from "node:child_process";
import { z } from "zod";
import { InputError, UnavailableError } from "../../../core/errors.ts";
import { addressSchema, hashSchema } from "../../../core/schemas.ts";
import { printable } from "../../../core/text.ts";

const TIMEOUT_MS = 60_000;

const decimal = z.string().regex(/^\d+(\.\d+)?$/);
const time = z.iso.datetime({ offset: true }).transform((text) => Math.floor(Date.parse(text) / 1000));
const usd = z.coerce.number().nonnegative();
const signed = z.object({
  orderId: z.string().nullish(),
  status: z.string(),
  signature: z.string().nullish(),
  signatureRecovery: z.string().nullish(),
});

/** What is read of each command's `data`. */
const REPLIES = {
  "wallet status": z.object({ status: z.string() }),
  "wallet address": z.object({
    addresses: z.array(z.object({ binanceChainId: z.coerce.string(), address: z.string() })),
  }),
  "wallet tx-lock": z.object({ status: z.enum(["LOCKED", "UNLOCKED"]) }),
  "wallet settings": z.object({
    dailyLimit: usd,
    quotaLeft: usd,
    tradeAllTokens: z.boolean(),
    sessionExpireTime: time,
    inactiveSignOutTime: time.nullish(),
    devMode: z.object({ enabled: z.boolean(), expiresAt: z.int().nullish() }).nullish(),
  }),
  "contract-call preview": z.object({
    requestId: z.string(),
    simulationResult: z.object({ simulationCode: z.string(), simulationErrorDetail: z.unknown().optional() }),
  }),
  "contract-call execute": z.object({
    status: z.enum(["BROADCASTED", "PENDING_CONFIRMATION"]),
    txHash: hashSchema.nullish(),
  }),
  "sign-message preview": z.object({ requestId: z.string() }),
  "sign-message execute": signed,
  "sign-message result": signed,
  "market-order quote": z.object({ toCoinAmount: decimal }),
  "market-order swap": z.object({ orderId: z.string() }),
  "market-order list": z.object({
    list: z.array(
      z.object({
        orderId: z.string(),
        fromToken: addressSchema,
        fromTokenQty: decimal,
        toToken: addressSchema,
        status: z.string(),
        txHash: hashSchema.nullish(),
        bookTime: time,
      }),
    ),
  }),
};

type BawCommand = keyof typeof REPLIES;
export type Reply<Command extends BawCommand> = z.output<(typeof REPLIES)[Command]>;
export type Flags = Record<string, string | number>;
export type Baw = <Command extends BawCommand>(command: Command, flags?: Flags) => Promise<Reply<Command>>;

const refusalSchema = z.object({
  success: z.literal(false),
  error: z.object({ code: z.number(), name: z.string(), message: z.string() }),
});

export const argumentsOf = (command: BawCommand, flags: Flags = {}): string[] => [
  ...command.split(" "),
  ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, String(value)]),
  "--json",
];

/** Its exit codes are not documented, so only what it prints is judged. */
const run = (program: string, words: string[]): Promise<unknown> =>
  new Promise((resolve, reject) => {
    execFile(program, words, { timeout: TIMEOUT_MS }, (error, stdout) => {
      if (error?.code === "ENOENT") {
        reject(new InputError("NO_BAW", `${program} is not installed. Run npm install -g @binance/agentic-wallet.`));
      }
      try {
        resolve(JSON.parse(stdout));
      } catch {
        resolve(undefined);
      }
    });
  });

export const bawAt =
  (program: string): Baw =>
  async (command, flags) => {
    const reply = await run(program, argumentsOf(command, flags));
    const answer = z.object({ success: z.literal(true), data: REPLIES[command] }).safeParse(reply);
    if (answer.success) return (answer.data as { data: Reply<typeof command> }).data;

    const { error } = refusalSchema.safeParse(reply).data ?? {};
    if (!error) {
      throw new UnavailableError(
        "BAW_FAILED",
        `\`baw ${command}\` gave no answer that can be read. Check that it works by itself, and run this again.`,
      );
    }
    const said = printable(`${error.name} ${error.code}: ${error.message}`).slice(0, 200);
    throw new UnavailableError("BAW_REFUSED", `\`baw ${command}\` refused (${said}). Check \`baw wallet settings\`.`);
  };
