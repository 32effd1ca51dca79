// From nothing to a Covenant: a chain, a wallet and a mandate.
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import { erc20Abi } from "viem";
import { chainTime, openNode, PRESETS } from "../../../../src/chain/index.ts";
import { type Deployment, InputError, parseAddress, printable } from "../../../../src/core/index.ts";
import { chainName } from "../../site/open.ts";
import { useStored } from "../../site/stored.ts";
import { Field, Form } from "../../ui/forms.tsx";
import { Card, Wordmark } from "../../ui/layout.tsx";
import { Failure, Loading, Notice } from "../../ui/states.tsx";
import { Hex } from "../../ui/words.tsx";
import { Choices } from "../../wallet/account.tsx";
import { ActorProvider, useCast } from "../../wallet/actor.tsx";
import { DraftReading, Editor, useCompiled } from "../mandate/editor.tsx";
import { Creation, type Place } from "./creation.tsx";

type Typed = Record<"rpc" | "coin", string>;

const KNOWN = [PRESETS.bsc, PRESETS.base].flatMap(({ chainId, rpc, stablecoins }) =>
  Object.entries(stablecoins).map(([symbol, { address }]) => ({
    label: `${symbol} on ${chainName(chainId)}`,
    typed: { rpc: rpc.join(" "), coin: address },
  })),
);

async function placeOf(typed: Typed): Promise<Place> {
  const [rpc, address] = [typed.rpc.trim().split(/[\s,]+/), parseAddress(typed.coin)];
  const node = await openNode(rpc);
  const symbol = await node.readContract({ address, abi: erc20Abi, functionName: "symbol" }).catch((cause: unknown) => {
    throw new InputError("NOT_A_TOKEN", `No token answers at ${address} on this chain. Check both.`, { cause });
  });
  return { rpc, node, coin: { symbol: printable(symbol), address } };
}

function Mandating({ place }: { place: Place }) {
  const { actor } = useCast();
  const [text = "", write] = useStored("first mandate");
  const [isCreating, setCreating] = useState(false);
  const { data: now, error: silence } = useQuery({
    queryKey: ["time", place.rpc],
    queryFn: () => chainTime(place.node),
    refetchInterval: 30_000,
  });
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const { draft, error } = useCompiled(
    text,
    useMemo(() => (now ? { now, zone } : undefined), [now, zone]),
  );
  return (
    <>
      <Card title="2. The owner" about="Only this account can withdraw, and it sets the rules.">
        {actor && (
          <p>
            Connected as <Hex>{actor.address}</Hex>
          </p>
        )}
        <Choices />
      </Card>
      <Card title="3. The mandate" about="To list a payee, write “Pay Figma (0x…)”. All of it can be changed later.">
        <Editor text={text} onChange={write} mandate={draft?.mandate} error={error} canTrade={false} />
        <Failure error={silence} />
      </Card>
      {draft && (
        <Card title="4. Read it back" about="Made from the values that would be signed, never from your words.">
          <DraftReading draft={draft} />
          {draft.mandate.trading ? (
            <Notice tone="warn">
              Trades need an oracle that someone keeps running, which this page does not set up. Leave the stocks out,
              or use <code>covenant init</code>.
            </Notice>
          ) : actor ? (
            <button className="button button-main" aria-haspopup="dialog" onClick={() => setCreating(true)}>
              Create the Covenant
            </button>
          ) : (
            <Notice tone="plain">Connect the owner's wallet above to create it.</Notice>
          )}
          {isCreating && actor && (
            <Creation place={place} actor={actor} text={text} draft={draft} onClose={() => setCreating(false)} />
          )}
        </Card>
      )}
    </>
  );
}

/** `known` is the Covenant that this site has open, whose chain is offered first. */
export function StartPage({ known }: { known?: Deployment }) {
  const [typed, setTyped] = useState<Typed>({
    rpc: known?.rpc.join(" ") ?? "",
    coin: known?.tokens.USDT ?? known?.tokens.USDC ?? "",
  });
  const opening = useMutation({ mutationFn: placeOf });
  const place = opening.data;
  const type = (changes: Partial<Typed>) => (setTyped({ ...typed, ...changes }), opening.reset());
  const input = (name: keyof Typed) => (
    <input
      required
      spellCheck={false}
      className="control"
      value={typed[name]}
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
      <Card title="1. The chain and the money">
        <div role="group" aria-label="Known chains" className="aside flex flex-wrap gap-x-4">
          {KNOWN.map(({ label, typed: preset }) => (
            <button key={label} className="link min-h-8" onClick={() => type(preset)}>
              {label}
            </button>
          ))}
        </div>
        <Form onSubmit={() => opening.mutate(typed)}>
          <Field wide label="Endpoints">
            {input("rpc")}
          </Field>
          <Field wide label="Stablecoin's address">
            {input("coin")}
          </Field>
          <button className="button">Continue</button>
        </Form>
        {opening.isPending && <Loading>Asking the chain</Loading>}
        <Failure error={opening.error} />
        {place && (
          <Notice tone="good">
            {place.coin.symbol} on {chainName(place.node.chain.id)}, counted at $1.
          </Notice>
        )}
      </Card>
      {place && (
        <ActorProvider node={place.node}>
          <Mandating place={place} />
        </ActorProvider>
      )}
    </main>
  );
}
