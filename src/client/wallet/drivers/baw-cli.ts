// Binance's `baw` program. Its documents and its users' reports differ, so a field is read in either form, and a
// reply fails only on a field that the step needs.
import { execFile } from "node:child_process";
import { z } from "zod";
import { InputError, UnavailableError } from "../../../core/errors.ts";
import { hashSchema } from "../../../core/schemas.ts";
import { printable } from "../../../core/text.ts";

const TIMEOUT_MS = 60_000;
/** As seconds this is the year 5138, and as milliseconds 1973. */
const FIRST_MILLISECOND = 1e11;

const text = z.union([z.string(), z.number().transform(String)]);
const decimal = text.pipe(z.string().regex(/^\d+(\.\d+)?$/));
const figure = z.union([z.number(), z.string().trim().min(1).transform(Number).pipe(z.number())]);
/** Unix seconds, from those, milliseconds or a date. */
const time = z
  .union([figure, z.iso.datetime({ offset: true }).transform(Date.parse)])
  .transform((moment) => Math.floor(moment < FIRST_MILLISECOND ? moment : moment / 1000));
/** A field that a step can do without. */
const ifReadable = <Field extends z.ZodType>(field: Field) => field.optional().catch(undefined);

const signed = z.object({
  orderId: ifReadable(text),
  status: z.string(),
  signature: ifReadable(z.string()),
  signatureRecovery: ifReadable(text),
});

/** What is read of each command's `data`. */
const REPLIES = {
  "wallet status": z.object({ status: z.string() }),
  "wallet address": z.object({
    addresses: z.array(ifReadable(z.object({ binanceChainId: text, address: z.string() }))),
  }),
  "wallet balance": z.array(ifReadable(z.object({ address: z.string(), balance: decimal }))),
  "wallet tx-lock": z.object({ status: z.enum(["LOCKED", "UNLOCKED"]) }),
  "wallet settings": z.object({
    dailyLimit: figure,
    quotaLeft: ifReadable(figure),
    quotaUsed: ifReadable(figure),
    tradeAllTokens: z.boolean().catch(false),
    signInMaxTime: ifReadable(time),
    sessionExpireTime: ifReadable(time),
    inactiveSignOutTime: ifReadable(time),
    devMode: z
      .object({
        enabled: z.boolean().catch(false),
        expiresAt: ifReadable(time),
        balanceExceeded: ifReadable(z.boolean()),
      })
      .nullish(),
  }),
  "contract-call preview": z.object({
    requestId: z.string(),
    simulationResult: z.object({ simulationCode: z.string(), simulationErrorDetail: z.unknown().optional() }),
  }),
  "contract-call execute": z.object({ txHash: ifReadable(hashSchema) }),
  "sign-message preview": z.object({ requestId: z.string() }),
  "sign-message execute": signed,
  "sign-message result": signed,
  "market-order quote": z.object({ toCoinAmount: decimal }),
  // Its id is often not the one that is listed.
  "market-order swap": z.unknown(),
  // An order that is passed over could be placed twice, so a row must show whose it is.
  "market-order list": z.object({
    list: z.array(
      z.object({
        orderId: text,
        fromToken: z.string(),
        fromTokenQty: ifReadable(figure),
        toToken: z.string(),
        status: z.string(),
        txHash: ifReadable(hashSchema),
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
  error: z.object({ code: text.catch(""), name: text.catch(""), message: text.catch("") }),
});

export const SIGN_IN = "Run `baw auth signin`, confirm in the Binance app, and run `baw auth verify --qrCodeId ID`.";
export const MODE_OFF =
  "Developer Mode is off, so the wallet cannot commit or settle. Switch it on in the Binance app.";
export const OVER_CAP =
  "The wallet holds more than Developer Mode allows, so it cannot commit or settle. Move funds out, and switch Developer Mode on again in the Binance app.";

/** By an error's code or name. Binance documents 351803, and its users have noted the rest. */
const REMEDIES = new Map([
  ["SESSION_EXPIRED", SIGN_IN],
  ["NOT_LOGGED_IN", SIGN_IN],
  ["UNAUTHORIZED", SIGN_IN],
  ["315008", "The order is under Binance's minimum for this token. Trade more."],
  ["351801", MODE_OFF],
  ["351802", MODE_OFF],
  ["351803", "Binance's risk check blocked the call. Look in the Binance app."],
  ["351804", OVER_CAP],
  ["351805", "Its simulation of the call failed. Run this again."],
  ["351806", "The preview expired. Run this again."],
  ["351807", "Developer Mode's own daily limit is spent. Raise it in the Binance app."],
  ["351818", "The call needs a tap in the Binance app, which is set to reject such calls. Let it ask instead."],
  ["351819", "Binance's view of the call's risk changed after the preview. Run this again."],
  ["351820", "The time to confirm in the Binance app has passed. Run this again."],
]);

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
      const path = answer.error.issues[0]?.path ?? [];
      const fault = path[0] === "data" ? `an unexpected ${z.core.toDotPath(path)}` : "no answer that can be read";
      throw new UnavailableError(
        "BAW_FAILED",
        `\`baw ${command}\` gave ${fault}. Check that it works by itself, and run this again.`,
      );
    }
    const said = printable(`${error.name} ${error.code}: ${error.message}`).slice(0, 200);
    const remedy = REMEDIES.get(error.code) ?? REMEDIES.get(error.name) ?? "Check `baw wallet settings`.";
    throw new UnavailableError("BAW_REFUSED", `\`baw ${command}\` refused (${said}). ${remedy}`);
  };
