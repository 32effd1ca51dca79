import type { ValueField } from "../changes.ts";
import { isBreak, type Item, type Tag, type Token } from "./token.ts";

/** What one clause says. */
export type Fact =
  /** `unsure` marks words that hold only if one stock or payee is allowed: "$40 each", "hold at most $300". */
  | { says: "limit"; field: ValueField; value: bigint | null; unsure?: "each" | "holding" }
  /** A list that is `mentioned` is what a limit is said of: "at most $10 a day on NVDA". */
  | { says: "allowed" | "excluded" | "mentioned"; items: Item[]; only?: boolean }
  | { says: "none"; family: "stock" | "payee" }
  | { says: "note"; text: string };

/** A run of tokens that might be one clause. */
export class Span {
  readonly tokens: readonly Token[];
  readonly before: Token | undefined;
  readonly after: Token | undefined;
  readonly now: number;

  constructor(tokens: readonly Token[], before: Token | undefined, after: Token | undefined, now: number) {
    this.tokens = tokens;
    this.before = before;
    this.after = after;
    this.now = now;
  }

  get alone(): boolean {
    return isBreak(this.before) && isBreak(this.after);
  }

  find(...tags: Tag[]): Token | undefined {
    return this.tokens.find(({ tag }) => tags.includes(tag));
  }

  has(...tags: Tag[]): boolean {
    return this.find(...tags) !== undefined;
  }

  /** Whether the tags, less those in `ignoring`, match a pattern such as "not (trade|pay)? list". */
  is(pattern: string, ignoring: readonly Tag[] = []): boolean {
    const tags = this.tokens.filter(({ tag }) => !ignoring.includes(tag)).map(({ tag }) => `${tag};`);
    return compiled(pattern).test(tags.join(""));
  }
}

const patterns = new Map<string, RegExp>();

function compiled(pattern: string): RegExp {
  const source = () => pattern.replace(/\w+/g, "(?:$&;)").replace(/\s/g, "");
  return patterns.get(pattern) ?? patterns.set(pattern, new RegExp(`^(?:${source()})$`)).get(pattern)!;
}
