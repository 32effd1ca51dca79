// One mandate, as English and as a form. The text is what is kept: the form shows what it compiles to, and rewrites it.
import { type ComponentProps, useDeferredValue, useLayoutEffect, useMemo, useRef, useState } from "react";
import { formatUsd, InputError, isoTime, listOf, parseUsd, secondsOf } from "../../../../src/core/index.ts";
import {
  type Compiled,
  compileMandate,
  type CompileOptions,
  type Mandate,
  type Review,
  showMandate,
  usdWords,
} from "../../../../src/mandate/index.ts";
import { forOwner } from "../../ui/failures.ts";
import { Field } from "../../ui/forms.tsx";
import { Figure, Part } from "../../ui/layout.tsx";
import { Failure, Notice } from "../../ui/states.tsx";
import { Bullets } from "../../ui/words.tsx";

const TEMPLATES = {
  "Ask me first":
    "Ask me before paying unlisted payees.\nAsk me above $0.\nAt most $200 per action.\nAt most $500 in any 24 hours.\nAt most $5,000 in total.\nFor 90 days.",
  "Monthly bills":
    "Ask me before paying unlisted payees.\nEvery payment needs a reference.\nAsk me above $250.\nAt most $1,000 per action.\nAt most $2,000 in any 24 hours.\nOverall, spend at most $3,000 a month.\nAt most $18,000 in total.\nFor 180 days.",
  "Pocket money":
    "Unlisted payees are allowed.\nUnlisted payees get at most $50 a month.\nAt most $5 per action.\nAt most $20 in any 24 hours.\nAt most $300 in total.\nFor 90 days.",
};

const STOCKS = "NVDA and AAPL only, $25 per trade, $100 a day, for 30 days";

export function useCompiled(text: string, options?: CompileOptions): { draft?: Compiled; error?: Error } {
  const settled = useDeferredValue(text);
  return useMemo(() => {
    try {
      return options && settled.trim() ? { draft: compileMandate(settled, options) } : {};
    } catch (error) {
      return { error: error as Error };
    }
  }, [settled, options]);
}

type Limits = Mandate["limits"];

const usd = (typed: string): string => formatUsd(parseUsd(typed));

function count(typed: string): number {
  if (/^\d{1,9}$/.test(typed.trim())) return Number(typed);
  throw new InputError("BAD_AMOUNT", "The count of actions is not a whole number. Write it in digits.");
}

/** As a `datetime-local` input has it. */
function localInput(iso: string): string {
  const offset = new Date(iso).getTimezoneOffset() * 60;
  return isoTime(secondsOf(iso) - offset).slice(0, 16);
}

function expiry(typed: string): string {
  if (typed) return isoTime(new Date(typed).getTime() / 1000);
  throw new InputError("BAD_TIME", "The end is not a whole date and time. Fill in each part.");
}

const FIELDS: [label: string, name: keyof Limits, parse: (typed: string) => Limits[keyof Limits]][] = [
  ["Most at a time ($)", "perActionUsd", usd],
  ["Most in 24 hours ($)", "perDayUsd", usd],
  ["Most in all ($)", "totalUsd", usd],
  ["Ask me above ($)", "approvalAboveUsd", (typed) => (typed.trim() ? usd(typed) : null)],
  ["Actions in 24 hours", "actionsPerDay", count],
  ["Ends", "expires", expiry],
];

/** It keeps what is typed until `value` changes. A new key would do that too, and lose the focus. */
function FollowingInput({ value, ...props }: ComponentProps<"input"> & { value: string }) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => void (input.current!.value = value), [value]);
  return <input ref={input} {...props} />;
}

function LimitsForm({ mandate, onChange }: { mandate: Mandate; onChange: (text: string) => void }) {
  const [error, setError] = useState<Error | null>(null);
  return (
    <Part title="The limits">
      <div className="grid grid-cols-2 items-end gap-2">
        {FIELDS.map(([label, name, parse]) => {
          const value = name === "expires" ? localInput(mandate.limits.expires) : String(mandate.limits[name] ?? "");
          function commit(typed: string) {
            try {
              setError(null);
              if (typed !== value)
                onChange(showMandate({ ...mandate, limits: { ...mandate.limits, [name]: parse(typed) } }));
            } catch (cause) {
              setError(cause as Error);
            }
          }
          return (
            <div key={name} className={name === "expires" ? "max-sm:col-span-2" : undefined}>
              <Field label={label}>
                <FollowingInput
                  className="control"
                  value={value}
                  placeholder={name === "approvalAboveUsd" ? "never" : undefined}
                  {...(name === "expires" ? { type: "datetime-local" } : { inputMode: "decimal" })}
                  onBlur={({ target }) => commit(target.value)}
                  onKeyDown={({ key, currentTarget }) => key === "Enter" && commit(currentTarget.value)}
                />
              </Field>
            </div>
          );
        })}
      </div>
      <Failure error={error} />
    </Part>
  );
}

interface EditorProps {
  text: string;
  onChange: (text: string) => void;
  /** What the text compiles to, or why it does not. */
  mandate?: Mandate | null;
  error?: Error;
  /** A template keeps these listed. */
  payees?: readonly { name: string; address: string }[];
  canTrade: boolean;
}

export function Editor({ text, onChange, mandate, error, payees = [], canTrade }: EditorProps) {
  const named = payees.map(({ name, address }) =>
    name === address ? address : `${JSON.stringify(name)} (${address})`,
  );
  const paying = named.length > 0 ? `Pay ${listOf(named)}.\n` : "";
  const templates = [
    ...Object.entries(TEMPLATES).map(([name, rules]) => [name, paying + rules] as const),
    ...(canTrade ? [["Two stocks", STOCKS] as const] : []),
  ];
  return (
    <>
      <Field label="The rules, in English">
        <textarea
          rows={10}
          className="control"
          value={text}
          spellCheck={false}
          onChange={({ target }) => onChange(target.value)}
        />
      </Field>
      {error && <Notice tone="warn">{forOwner(error.message)}</Notice>}
      <div role="group" aria-label="Templates" className="aside flex flex-wrap items-center gap-x-4">
        Start from:
        {templates.map(([name, rules]) => (
          <button key={name} className="link min-h-8" onClick={() => onChange(rules)}>
            {name}
          </button>
        ))}
      </div>
      {mandate && <LimitsForm mandate={mandate} onChange={onChange} />}
    </>
  );
}

export const Reading = ({ review: { readback, worstCase } }: { review: Review }) => (
  <>
    <Bullets of={readback.split("\n")} />
    <Part title="Worst case">
      <dl className="grid grid-cols-2 gap-4">
        <Figure label="In a day">{usdWords(worstCase.perDayUsd)}</Figure>
        <Figure label="In all">{usdWords(worstCase.totalUsd)}</Figure>
      </dl>
      <p className="aside">{worstCase.summary}</p>
    </Part>
  </>
);

export const DraftReading = ({ draft }: { draft: Compiled }) => (
  <>
    <Reading review={draft} />
    {draft.notes.map((note) => (
      <Notice key={note} tone="warn">
        {note}
      </Notice>
    ))}
    {draft.defaults.length > 0 && (
      <Part title="Defaults, for what you did not say">
        <Bullets of={draft.defaults.map(({ text }) => text)} />
      </Part>
    )}
  </>
);
