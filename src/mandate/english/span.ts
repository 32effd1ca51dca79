import type { Period, Sales, Unlisted } from "../../core/terms.ts";
import { isBreak, type Item, type Party, type Tag, type Lexeme } from "./lexeme.ts";

/** The mandate's single values, by their paths in its file. */
export type LimitField =
  | `limits.${"perActionUsd" | "perDayUsd" | "actionsPerDay" | "totalUsd" | "approvalAboveUsd" | "expires"}`
  | `trading.${"maxSlippageBps" | "maxClosedDriftBps" | "maxPositionUsd" | "maxShareBps"}`
  | "payments.repeatWindowSeconds"
  | "payeesPerPayment"
  | "oracleMaxAgeSeconds"
  | "reserveUsd";

/** What an amount is counted over. The last two are a cap on everything, and a budget on any smaller slice. */
export type Measure = Period | "24 hours" | "total";

/** What one clause says. */
export type Fact =
  /** `unsure` marks words that need their context: "$40 each", "hold at most $300", "up to $10 is fine". */
  | { says: "limit"; field: LimitField; value: bigint | null; unsure?: "each" | "holding" | "threshold" | "absence" }
  | {
      says: "amount";
      usd: bigint;
      measure: Measure | undefined;
      /** With no measure beside it to take, it is a total. */
      lasting?: boolean;
      /** "Pay its bills, up to $90": with no measure beside it to take, it caps one of the actions named before it. */
      single?: boolean;
      /** "For the month" may mean one month, or every month. */
      once?: boolean;
      each?: "each" | "perPayee" | "perStock" | "perAgent" | "evenly";
      /** "Overall": not only for what was named last. */
      wide?: boolean;
      /** "The others": for what has no amount of its own. */
      rest?: boolean;
    }
  /** A list that is `mentioned` is what a limit is said of: "at most $10 a day on NVDA". */
  | { says: "allowed" | "excluded" | "mentioned"; items: Item[]; only?: boolean; exclusive?: boolean }
  | { says: "none"; family: "stock" | "payee" | "delegate" }
  | { says: "may"; right: "delegate" }
  | { says: "unlisted"; rule: Unlisted | "mentioned"; vague?: "listed" | "others" | "anything" }
  /** What is `implied` gives way to what is stated. */
  | { says: "sales"; sales: Sales; implied?: "strongly" }
  | { says: "hours"; days?: bigint; notDays?: bigint; from?: bigint; to?: bigint; implied?: boolean }
  | { says: "marketHours" }
  | { says: "reference"; required: boolean }
  | { says: "zone"; zone: string }
  | { says: "heading"; measure: Measure }
  /** Words that are true only if another clause gives the rule. */
  | {
      says: "refers";
      to: "threshold" | "stated threshold" | "threshold or unlisted" | "limits" | "hours" | "market hours" | "asking";
    }
  /** Names in a remark, which allows nothing. */
  | { says: "remarked"; items: Item[] }
  | {
      says: "lifts";
      rule: "hours" | "marketHours" | "reserveUsd" | "trading.maxShareBps" | "budget" | "agent";
      measure?: Measure;
    }
  | { says: "note"; text: string };

interface Setting {
  before: Lexeme | undefined;
  after: Lexeme | undefined;
  /** The owner's own words, filler included. */
  words: string;
  /** The whole text. */
  text: string;
  /** Who the clause is about. */
  agents: readonly Party[];
  /** What it says the money is for. */
  topics: readonly Lexeme[];
  /** Whether a colon follows. */
  heads: Lexeme["heads"];
  now: number;
}

/** A run of lexemes that might be one clause. */
export class Span {
  readonly lexemes: readonly Lexeme[];
  readonly before: Setting["before"];
  readonly after: Setting["after"];
  readonly words: string;
  readonly text: Setting["text"];
  readonly agents: Setting["agents"];
  readonly topics: Setting["topics"];
  readonly heads: Setting["heads"];
  readonly now: number;

  constructor(lexemes: readonly Lexeme[], setting: Setting) {
    this.lexemes = lexemes;
    this.before = setting.before;
    this.after = setting.after;
    this.words = setting.words;
    this.text = setting.text;
    this.agents = setting.agents;
    this.topics = setting.topics;
    this.heads = setting.heads;
    this.now = setting.now;
  }

  /** Other lexemes in the same place. */
  with(lexemes: readonly Lexeme[]): Span {
    return new Span(lexemes, this);
  }

  get alone(): boolean {
    return (isBreak(this.before) || this.before?.heads !== undefined) && isBreak(this.after);
  }

  find(...tags: Tag[]): Lexeme | undefined {
    return this.lexemes.find(({ tag }) => tags.includes(tag));
  }

  has(...tags: Tag[]): boolean {
    return this.find(...tags) !== undefined;
  }

  count(tag: Tag): number {
    return this.lexemes.filter((lexeme) => lexeme.tag === tag).length;
  }

  /** Whether the tags, less those in `ignoring`, match a pattern such as "not (trade|pay)? list". */
  is(pattern: string, ignoring: readonly Tag[] = []): boolean {
    let tags = "";
    for (const { tag } of this.lexemes) if (!ignoring.includes(tag)) tags += `${tag};`;
    return compiled(pattern).test(tags);
  }
}

const patterns = new Map<string, RegExp>();

function compiled(pattern: string): RegExp {
  const source = () => pattern.replace(/\w+/g, "(?:$&;)").replace(/\s/g, "");
  return patterns.get(pattern) ?? patterns.set(pattern, new RegExp(`^(?:${source()})$`)).get(pattern)!;
}
