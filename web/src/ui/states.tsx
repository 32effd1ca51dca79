import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { wordsOf } from "./failures.ts";

const TONES = {
  good: "bg-good-wash text-good",
  warn: "bg-warn-wash text-warn",
  bad: "bg-bad-wash text-bad",
  plain: "bg-paper text-muted",
};

export type Tone = keyof typeof TONES;

const WORDS: Record<Exclude<Tone, "plain">, string[]> = {
  good: ["allowed", "completed", "active", "approved", "paid", "tighter", "CLEAN", "ALLOW", "VALID"],
  warn: [
    "held",
    "not paid",
    "overtaken",
    "looser",
    "escalated",
    "partly paid",
    "awaiting approval",
    "awaiting acknowledgement",
    "INCOMPLETE",
    "REVIEW",
  ],
  bad: ["denied", "rejected", "unexplained", "revoked", "blocked", "failed", "VIOLATION", "BLOCK", "INVALID"],
};

const toneOf = (word: string): Tone =>
  (["good", "warn", "bad"] as const).find((tone) => WORDS[tone].includes(word)) ?? "plain";

/** An outcome, a verdict or a state. Each word has one colour throughout. */
export const Badge = ({ children, tone = toneOf(children) }: { children: string; tone?: Tone }) => (
  <span className={`inline-block rounded px-2 py-0.5 text-xs font-semibold whitespace-nowrap ${TONES[tone]}`}>
    {children}
  </span>
);

export const Notice = ({ tone, title, children }: { tone: Tone; title?: string; children?: ReactNode }) => (
  <div role={tone === "bad" ? "alert" : "status"} className={`rounded-md px-3.5 py-2.5 text-sm ${TONES[tone]}`}>
    {title && <strong className="font-semibold">{title}. </strong>}
    {children}
  </div>
);

export const Failure = ({ error, title }: { error: Error | null; title?: string }) =>
  error && (
    <Notice tone="bad" title={title}>
      {wordsOf(error)}
    </Notice>
  );

export const Loading = ({ children }: { children: string }) => (
  <p role="status" aria-busy className="aside flex items-center gap-2 py-2">
    <span className="size-3.5 rounded-full border-2 border-line border-t-accent motion-safe:animate-spin" />
    {children}…
  </p>
);

export const Empty = ({ children }: { children: ReactNode }) => (
  <p className="aside rounded-md border border-dashed border-line px-4 py-5 text-center">{children}</p>
);

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  doing: string;
  children: (data: Data) => ReactNode;
}

/** A query's data, or why there is none. Data that could not be refreshed stays, marked as old. */
export function Loaded<Data>({ query: { data, error, refetch }, doing, children }: LoadedProps<Data>) {
  return (
    <>
      {error && (
        <div className="space-y-2">
          <Failure error={error} title={data === undefined ? undefined : "What follows may be out of date"} />
          <button className="button" onClick={() => void refetch()}>
            Try again
          </button>
        </div>
      )}
      {data === undefined ? !error && <Loading>{doing}</Loading> : children(data)}
    </>
  );
}
