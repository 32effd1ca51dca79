// From nothing to a Covenant: a chain, a wallet and a mandate.
import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import { chainTime, PRESETS } from "../../../../src/chain/index.ts";
import type { Deployment } from "../../../../src/core/index.ts";
import { readBack } from "../../../../src/mandate/index.ts";
import { chainName } from "../../site/open.ts";
import { Button, Field, Form } from "../../ui/forms.tsx";
import { Card, More, Part, Wordmark } from "../../ui/layout.tsx";
import { Failure, Loading, Notice } from "../../ui/states.tsx";
import { Bullets, Hex } from "../../ui/words.tsx";
import { Choices } from "../../wallet/account.tsx";
import { ActorProvider, useCast } from "../../wallet/actor.tsx";
import { DraftReading, Editor, useCompiled } from "../mandate/editor.tsx";
import { type Answers, begunWith, useAnswers } from "./answers.ts";
import { Creation } from "./creation.tsx";
import { type Place, placeOf } from "./place.ts";

const KNOWN = [PRESETS.bsc, PRESETS.base].flatMap(({ chainId, rpc, stablecoins }) =>
  Object.entries(stablecoins).map(([symbol, { address }]) => ({
    label: `${symbol} on ${chainName(chainId)}`,
    typed: { rpc: rpc.join(" "), coin: address },
  })),
);

interface StepProps {
  place: Place;
  answers: Answers;
  answer: (changes: Partial<Answers>) => void;
}

function Updater({ place, answers, answer }: StepProps) {
  if (!place.hasStocks) {
    return (
      <Notice tone="warn">No stock is known on this chain. Leave the stocks out, or choose BNB Smart Chain.</Notice>
    );
  }
  return (
    <Part title="Prices for trades">
      <p className="aside">
        Each trade is checked against an oracle, and a program of yours must keep its prices fresh. On a machine that
        stays on, run <code>covenant keys oracle</code>, and copy the address that it prints.
      </p>
      <Field label="The updater's address">
        <input
          autoComplete="off"
          spellCheck={false}
          className="control"
          value={answers.updater}
          onChange={({ target }) => answer({ updater: target.value })}
        />
      </Field>
    </Part>
  );
}

function Mandating(props: StepProps) {
  const { place, answers, answer } = props;
  const [{ actor }, begun] = [useCast(), begunWith(answers)];
  const [isCreating, setCreating] = useState(false);
  const { data: now, error: silence } = useQuery({
    queryKey: ["time", place.rpc],
    queryFn: () => chainTime(place.node),
    refetchInterval: 30_000,
  });
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const { draft, error } = useCompiled(
    answers.text,
    useMemo(() => (now ? { now, zone } : undefined), [now, zone]),
  );
  return (
    <>
      <Card title="2. The owner" about="Only this account can withdraw, and it sets the rules.">
        {actor ? (
          <>
            <Notice tone="good">
              Connected as <Hex>{actor.address}</Hex>
            </Notice>
            <More title="Use another account">
              <Choices />
            </More>
          </>
        ) : (
          <Choices />
        )}
      </Card>
      <Card title="3. The mandate" about="To list a payee, write “Pay Figma (0x…)”. All of it can be changed later.">
        <Editor
          text={answers.text}
          onChange={(text) => answer({ text })}
          mandate={begun ?? draft?.mandate}
          error={error}
          canTrade={place.hasStocks}
        />
        <Failure error={silence} />
      </Card>
      {draft && (
        <Card title="4. Read it back" about="Made from the values that would be signed, never from your words.">
          {begun ? <Bullets of={readBack(begun)} /> : <DraftReading draft={draft} />}
          {draft.mandate.trading && <Updater {...props} />}
          {actor ? (
            <Button
              look="button-main"
              aria-haspopup="dialog"
              isOff={Boolean(draft.mandate.trading) && !(place.hasStocks && answers.updater.trim())}
              onClick={() => setCreating(true)}
            >
              Create the Covenant
            </Button>
          ) : (
            <Notice tone="plain">Connect the owner's wallet above to create it.</Notice>
          )}
          {isCreating && actor && (
            <Creation
              place={place}
              actor={actor}
              answers={answers}
              mandate={begun ?? draft.mandate}
              onClose={() => setCreating(false)}
            />
          )}
        </Card>
      )}
    </>
  );
}

/** `known` is the Covenant that this site has open, whose chain is offered first. */
export function StartPage({ known }: { known?: Deployment }) {
  const [answers, answer] = useAnswers(known);
  const { rpc, coin, isChosen } = answers;
  const opening = useQuery({
    queryKey: ["place", rpc, coin],
    queryFn: () => placeOf(answers, known),
    enabled: isChosen,
    staleTime: Infinity,
  });
  const place = isChosen ? opening.data : undefined;
  const type = (changes: Partial<Answers>) => answer({ ...changes, isChosen: false });
  const input = (name: "rpc" | "coin") => (
    <input
      required
      spellCheck={false}
      className="control"
      value={answers[name]}
      onChange={({ target }) => type({ [name]: target.value })}
    />
  );
  useEffect(() => void (document.title = "Start · Covenant"), []);
  return (
    <main className="mx-auto max-w-3xl space-y-5 px-4 py-6">
      <a href="#/" className="block w-fit">
        <Wordmark />
      </a>
      <div>
        <h1 className="text-2xl font-semibold tracking-tight">Start</h1>
        <p className="text-muted">Create a Covenant of your own. Next you fund it, and add your first agent.</p>
      </div>
      {begunWith(answers) && (
        <Notice tone="warn" title="This creation was begun earlier">
          Press “Create the Covenant” below to finish it. What has gone out is not sent twice.
        </Notice>
      )}
      <Card title="1. The chain and the money">
        <div role="group" aria-label="Known chains" className="aside flex flex-wrap gap-x-4">
          {KNOWN.map(({ label, typed: preset }) => (
            <button key={label} className="link min-h-8" onClick={() => type(preset)}>
              {label}
            </button>
          ))}
        </div>
        <Form onSubmit={() => (isChosen ? void opening.refetch() : answer({ isChosen: true }))}>
          <Field wide label="Endpoints">
            {input("rpc")}
          </Field>
          <Field wide label="Stablecoin's address">
            {input("coin")}
          </Field>
          <button className="button">Continue</button>
        </Form>
        {opening.isFetching && <Loading>Asking the chain</Loading>}
        <Failure error={opening.error} />
        {place && (
          <Notice tone="good">
            {place.coin.symbol} on {chainName(place.node.chain.id)}, counted at $1.
          </Notice>
        )}
      </Card>
      {place && (
        <ActorProvider node={place.node}>
          <Mandating place={place} answers={answers} answer={answer} />
        </ActorProvider>
      )}
    </main>
  );
}
