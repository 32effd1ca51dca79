// Every transaction goes through this one dialog, which shows what will be sent before a wallet is asked.
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useId, useState } from "react";
import type { Address, Hex as Hash } from "viem";
import { type Connection, send } from "../../../src/browser.ts";
import { type Call, walletSigner } from "../../../src/chain/index.ts";
import { useSite } from "../site/context.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Failure, Loaded, Loading, Notice } from "../ui/states.tsx";
import { Bullets, Hex, Named } from "../ui/words.tsx";
import { Signers } from "./account.tsx";
import { type Actor, useCast } from "./actor.tsx";

export interface Plan {
  /** What the calls do, with every address in full. */
  lines: string[];
  calls: Call[];
}

export interface Matter {
  title: string;
  /** Who may sign. Left out, anyone may. */
  needs?: { role: string; accounts: readonly (Address | null)[] };
  /** It is made afresh for each signer, and throws to refuse. */
  plan: (connection: Connection, from: Address) => Plan | Promise<Plan>;
}

export const asOwner = ({ owner }: Record<"owner", Address | null>): Matter["needs"] => ({
  role: "the owner",
  accounts: [owner],
});

const AskContext = createContext<(matter: Matter) => void>(() => {});

/** Opens the dialog on a matter. */
export const useAsk = (): ((matter: Matter) => void) => use(AskContext);

const Buttons = ({ close, onClose, children }: { close: string; onClose: () => void; children?: ReactNode }) => (
  <div className="flex justify-end gap-2">
    <button className="button" autoFocus onClick={onClose}>
      {close}
    </button>
    {children}
  </div>
);

function Review({ matter, actor, onClose }: { matter: Matter; actor: Actor; onClose: () => void }) {
  const connection = useSite().connection!;
  const queries = useQueryClient();
  const plan = useQuery({
    queryKey: ["plan", useId()],
    queryFn: async () => matter.plan(connection, actor.address),
    staleTime: "static",
    gcTime: 0,
  });
  // Kept apart from the mutation, so that a second try goes on from the call that failed.
  const [sent, setSent] = useState<Hash[]>([]);
  const sending = useMutation({
    async mutationFn({ calls }: Plan) {
      const signer = walletSigner(await actor.wallet());
      for (const call of calls.slice(sent.length)) {
        const hash = await send(connection, signer, call);
        setSent((hashes) => [...hashes, hash]);
      }
    },
    onSettled: () => queries.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "audit" }),
  });

  const { data } = plan;
  return (
    <>
      <Loaded query={plan} doing="Checking">
        {({ lines }) => <Bullets of={lines} />}
      </Loaded>
      <p className="aside">
        {actor.isUnlocked ? "The sandbox signs as " : "Your wallet signs as "}
        <Named address={actor.address} />
      </p>
      {sent.map((hash) => (
        <Notice key={hash} tone="good" title="Confirmed">
          <Hex>{hash}</Hex>
        </Notice>
      ))}
      {sending.isPending && <Loading>Waiting for the signature and the chain</Loading>}
      <Failure error={sending.error} />
      <Buttons
        key={String(sending.isSuccess)}
        close={sending.isSuccess ? "Done" : sending.isIdle ? "Cancel" : "Close"}
        onClose={onClose}
      >
        {data && !sending.isSuccess && (
          <button className="button button-main" disabled={sending.isPending} onClick={() => sending.mutate(data)}>
            Sign and send{data.calls.length > 1 && ` ${data.calls.length} transactions`}
          </button>
        )}
      </Buttons>
    </>
  );
}

function Signing({ matter, onClose }: { matter: Matter; onClose: () => void }) {
  const { actor } = useCast();
  const { title, needs } = matter;
  const maySign = actor && (!needs || needs.accounts.includes(actor.address));
  return (
    <Dialog title={title} onClose={onClose}>
      {maySign ? (
        <Review key={actor.address} matter={matter} actor={actor} onClose={onClose} />
      ) : (
        <>
          <p>
            This needs {needs ? `the signature of ${needs.role}` : "a signature"}
            {actor ? ", and another account is connected." : "."}
          </p>
          <Signers suggested={needs?.accounts[0] ?? undefined} />
          <Buttons close="Cancel" onClose={onClose} />
        </>
      )}
    </Dialog>
  );
}

/** Holds the dialog above the pages, since what it sends often removes the row that opened it. */
export function SigningProvider({ children }: { children: ReactNode }) {
  const [matter, ask] = useState<Matter>();
  return (
    <AskContext value={ask}>
      {children}
      {matter && <Signing matter={matter} onClose={() => ask(undefined)} />}
    </AskContext>
  );
}

/** A button that opens the dialog. A snapshot has none. */
export function Action({ children, look = "", ...matter }: Matter & { children: ReactNode; look?: string }) {
  const ask = useAsk();
  if (!useSite().connection) return null;
  return (
    <button type="button" aria-haspopup="dialog" className={`button ${look}`} onClick={() => ask(matter)}>
      {children}
    </button>
  );
}
