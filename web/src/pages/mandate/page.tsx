import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useDeferredValue, useState } from "react";
import { Mandate } from "../../../../src/browser.ts";
import { parseUsd, secondsOf } from "../../../../src/core/index.ts";
import {
  type Compiled,
  compileMandate,
  type CompileOptions,
  type Review,
  reviewMandate,
  usdWords,
} from "../../../../src/mandate/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { Changes } from "../../ui/changes.tsx";
import { Field } from "../../ui/forms.tsx";
import { Card, Figure, Part } from "../../ui/layout.tsx";
import { Empty, Failure, Notice } from "../../ui/states.tsx";
import { Bullets } from "../../ui/words.tsx";
import { SignMandate } from "./sign.tsx";
import { Trial } from "./trial.tsx";

const EXAMPLE = "NVDA and AAPL only, $25 per trade, $100 a day, for 30 days";

const Reading = ({ review: { readback, worstCase } }: { review: Review }) => (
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

function Draft({ status, draft }: PageProps & { draft: Compiled }) {
  const { connection } = useSite();
  const { defaults, changes, notes, mandate } = draft;
  return (
    <Card title="Read-back" about="Made from the values that would be signed, never from your words.">
      <Reading review={draft} />
      {notes.map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
      {defaults.length > 0 && (
        <Part title="Defaults, for what you did not say">
          <Bullets of={defaults.map(({ text }) => text)} />
        </Part>
      )}
      <Part title="What changes">
        <Changes of={changes} />
      </Part>
      {connection && <SignMandate status={status} connection={connection} mandate={mandate} />}
    </Card>
  );
}

function compile(text: string, options: CompileOptions): { draft?: Compiled; error?: Error } {
  try {
    return text.trim() ? { draft: compileMandate(text, options) } : {};
  } catch (error) {
    return { error: error as Error };
  }
}

/** Kept outside the page, so that a look at another one does not lose it. */
let typed = "";

export function MandatePage({ status }: PageProps) {
  const { connection } = useSite();
  const [text, setText] = useState(typed);
  const write = (words: string) => setText((typed = words));
  const context = useQuery({
    queryKey: ["mandate context", status.records],
    queryFn: () => Mandate.context(connection!),
    enabled: connection !== undefined,
    placeholderData: keepPreviousData,
  });
  const { time, contractVersion, mandate, spent } = status;
  const present = context.data ?? {
    now: secondsOf(time),
    contractVersion,
    current: mandate,
    spent: parseUsd(spent.totalUsd),
    spentToday: parseUsd(spent.dayUsd),
  };
  const { draft, error } = compile(useDeferredValue(text), present);

  return (
    <div className="grid items-start gap-5 lg:grid-cols-2 lg:grid-rows-[auto_1fr]">
      <Card title="Write a mandate" about="A grammar reads it, not a model. Every word is understood or refused.">
        <Field label="The rules, in English">
          <textarea
            rows={4}
            className="control"
            value={text}
            spellCheck={false}
            onChange={({ target }) => write(target.value)}
          />
        </Field>
        <p className="aside">
          For example:{" "}
          <button className="link text-left" onClick={() => write(EXAMPLE)}>
            {EXAMPLE}
          </button>
        </p>
        {error && <Notice tone="warn">{error.message}</Notice>}
        <Failure error={context.error} />
      </Card>
      <div className="min-w-0 lg:row-span-2">
        {draft ? (
          <Draft status={status} draft={draft} />
        ) : (
          <Card title="In force" about={status.mandate && `Version ${status.mandateVersion} of the rules.`}>
            {status.mandate ? (
              <Reading review={reviewMandate(present.current ?? status.mandate, present)} />
            ) : (
              <Empty>No mandate is set, so agents can spend nothing.</Empty>
            )}
          </Card>
        )}
      </div>
      {connection && <Trial status={status} connection={connection} draft={draft?.mandate} />}
    </div>
  );
}
