import { InputError } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { type Compiled, compileMandate, type CompileOptions } from "./compile.ts";

const MODEL = "claude-sonnet-5-6";

const INSTRUCTIONS = `You restate an owner's spending mandate in the plain wording that a strict grammar accepts.
Reply with the restated mandate alone. Use only clauses of these forms, separated by semicolons:
trade NVDA and AAPL; from Ondo; not TSLA; pay NAME and NAME; $10 per action; $50 a day; 5 actions a day; $500 in total;
slippage 0.5%; off-hours premium 1%; $300 per stock; ask me above $25; I approve every payment; repeat window 10 minutes;
for 30 days; until 2027-03-01; $900 a month overall; pay NAME up to $45 a month; buy up to $100 of SPY a week; never sell;
ask me before selling; AGENT may pay NAME up to $300 a month; ask me before paying anyone else;
pay any API, $0.50 a call and $20 a day; only on weekdays from 9am to 5pm Eastern; only while the market is open;
keep at least $500 in the vault; at most 20% of the portfolio in one stock.
Keep every restriction, number and name. Add none, and guess none. If any part is vague or fits no form, reply CANNOT.`;

/** Proposes other words for a text. */
export type Reworder = (text: string) => Promise<string>;

/** A Claude model. The SDK reads ANTHROPIC_BASE_URL for a gateway. */
export const modelReworder =
  (apiKey: string, model = MODEL): Reworder =>
  async (text) => {
    const { default: Anthropic } = await import("@anthropic-ai/sdk");
    const { content, stop_reason } = await new Anthropic({ apiKey, timeout: 60_000, maxRetries: 1 }).messages.create({
      model,
      max_tokens: 4_000,
      system: INSTRUCTIONS,
      messages: [{ role: "user", content: text }],
    });
    // A reply that was cut short may have lost its last restriction.
    if (stop_reason !== "end_turn") throw new Error(`the reply ended with ${stop_reason}`);
    return content.map((block) => (block.type === "text" ? block.text : "")).join("");
  };

const numbersIn = (text: string): string[] => text.match(/\d+(?:[.,]\d+)*/g) ?? [];

/**
 * Other words for a text that the grammar refused, and what they compile to; null unless they keep every number and
 * pass the same grammar. It is a proposal for the owner to read, since a model can drop a restriction.
 */
export async function proposeRewording(
  text: string,
  options: CompileOptions,
  reword: Reworder,
): Promise<(Compiled & { text: string }) | null> {
  const proposed = printable((await reword(text)).trim().replace(/\n+/g, "; "));
  if (!numbersIn(text).every((number) => numbersIn(proposed).includes(number))) return null;
  try {
    return { text: proposed, ...compileMandate(proposed, options) };
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}
