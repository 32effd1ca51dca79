// Every transaction of a Covenant goes through this one dialog, which shows what will be sent before a wallet is asked.
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useId, useState } from "react";
import type { Address, Hex as Hash } from "viem";
import { type Connection, Covenant, Governance, type SendOptions } from "../../../src/browser.ts";
import type { Call, Signer } from "../../../src/chain/index.ts";
import { toJson } from "../../../src/core/index.ts";
import { type Status, useSite } from "../site/context.ts";
import { download } from "../site/files.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Button } from "../ui/forms.tsx";
import { Part } from "../ui/layout.tsx";
import { Failure, Loaded, Loading, Notice, type Tone } from "../ui/states.tsx";
import { Bullets, Hex, Named, Sentence } from "../ui/words.tsx";
import { Signers } from "./account.tsx";
import { type Actor, useCast } from "./actor.tsx";
import { useSending } from "./sending.ts";

export interface Plan {
  /** What the calls do, with every address in full. */
  lines: string[];
  /** What the signer may not expect. */
  warnings?: string[];
  calls: Required<Call>[];
  /** Sends in place of `calls`, for what must be worked out at the last moment. */
  send?: (signer: Signer, options: SendOptions) => Promise<{ txs: Hash[]; resumed?: true }>;
  /** What came of it, where a transaction that is mined does not say. */
  outcome?: () => Promise<[Tone, string]>;
  /** What someone else must sign after this. The dialog goes on to it. */
  next?: () => Promise<Matter>;
  /** Another way to the same end, which says when it has been taken. */
  alternative?: (onTaken: () => void) => ReactNode;
}

interface Needs {
  role: string;
  accounts: readonly (Address | null)[];
}

export interface Matter {
  title: string;
  /** Shown first, whoever is connected. */
  preface?: ReactNode;
  /** Who may sign. Left out, anyone may. */
  needs?: Needs;
  /** It is made afresh for each signer, and throws to refuse. */
  plan: (connection: Connection, from: Address) => Plan | Promise<Plan>;
  /** For the button that leaves without signing, where "Cancel" could mean the matter itself. */
  dismiss?: string;
  onSent?: () => void;
}

export const asOwner = ({ owner }: Record<"owner", Address | null>): Needs => ({
  role: "the owner",
  accounts: [owner],
});

export const asApprover = ({ roles, approvers }: Status): Needs =>
  approvers?.accounts.length
    ? { role: "an approver", accounts: approvers.accounts.map(({ address }) => address) }
    : asOwner(roles);

const AskContext = createContext<(matter: Matter) => void>(() => {});

/** Opens the dialog on a matter. */
export const useAsk = (): ((matter: Matter) => void) => use(AskContext);

export const Buttons = (props: { close: string; onClose: () => void; children?: ReactNode }) => (
  <div className="flex flex-wrap justify-end gap-2">
    <button className="button" autoFocus onClick={props.onClose}>
      {props.close}
    </button>
    {props.children}
  </div>
);

const Terms = ({ plan: { lines, warnings = [] } }: { plan: Plan }) => (
  <>
    {warnings.map((warning) => (
      <Notice key={warning} tone="warn">
        <Sentence>{warning}</Sentence>
      </Notice>
    ))}
    <Bullets of={lines} />
  </>
);

function usePlan(matter: Matter, from: Address) {
  const connection = useSite().connection!;
  return useQuery({
    queryKey: ["plan", useId()],
    queryFn: async () => matter.plan(connection, from),
    staleTime: "static",
    gcTime: 0,
  });
}

/** These follow the status by their keys, and are too slow to wait for. */
const SLOW_QUERIES: unknown[] = ["audit", "activity"];

interface SigningProps {
  matter: Matter;
  onClose: () => void;
  onNext: (matter: Matter) => void;
}

function Review({ matter, actor, onClose, onNext }: SigningProps & { actor: Actor }) {
  const connection = useSite().connection!;
  const queries = useQueryClient();
  const plan = usePlan(matter, actor.address);
  const sending = useSending(actor, async (signer, options) => {
    const { calls, send, outcome, next } = plan.data!;
    const transactions = calls.map(({ to, data }) => ({ role: "signer", to, data }));
    try {
      const sent = await (send?.(signer, options) ?? Covenant.send(connection, signer, { transactions }, options));
      matter.onSent?.();
      // This part is done even if the next cannot be planned, and its lines have said what is left.
      await next?.().then(onNext, () => {});
      return { ...sent, outcome: await outcome?.().catch(() => undefined) };
    } finally {
      await queries.invalidateQueries({ predicate: ({ queryKey }) => !SLOW_QUERIES.includes(queryKey[0]) });
    }
  });

  const [isTaken, setTaken] = useState(false);
  const [{ data }, sent, isDone] = [plan, sending.data, sending.isSuccess || isTaken];
  return (
    <>
      <Loaded query={plan} doing="Checking">
        {(made) => <Terms plan={made} />}
      </Loaded>
      <p className="aside">
        {actor.isUnlocked ? "The sandbox signs as " : "Your wallet signs as "}
        <Named address={actor.address} />
      </p>
      {sent?.resumed && (
        <Notice tone="warn">An earlier try had gone out, so this finished it. Nothing was sent twice.</Notice>
      )}
      {sent?.txs.map((hash) => (
        <Notice key={hash} tone="good" title="Confirmed">
          <Hex>{hash}</Hex>
        </Notice>
      ))}
      {sent?.outcome && (
        <Notice tone={sent.outcome[0]}>
          <Sentence>{sent.outcome[1]}</Sentence>
        </Notice>
      )}
      {!sent && data?.alternative?.(() => setTaken(true))}
      {sending.isPending && <Loading>Waiting for the signature and the chain</Loading>}
      {sending.error && !isDone && (
        <>
          <Failure error={sending.error} />
          <p className="aside">It is safe to try again here: what has gone out is not sent twice.</p>
        </>
      )}
      <Buttons
        key={String(isDone)}
        close={isDone ? "Done" : sending.isIdle ? (matter.dismiss ?? "Cancel") : "Close"}
        onClose={onClose}
      >
        {data && !isDone && (
          <Button look="button-main" isOff={sending.isPending} onClick={sending.start}>
            Sign and send{data.calls.length > 1 && ` ${data.calls.length} transactions`}
          </Button>
        )}
      </Buttons>
    </>
  );
}

function ForSafe({ matter, safe }: { matter: Matter; safe: Address }) {
  const connection = useSite().connection!;
  const file = useQuery({
    queryKey: ["plan", useId()],
    async queryFn() {
      const plan = await matter.plan(connection, safe);
      const about = { name: matter.title, description: plan.lines.join(" "), from: safe };
      return { plan, json: toJson(await Governance.callsForSafe(connection, plan.calls, about)) };
    },
    gcTime: 0,
  });
  return (
    <Part title="Through the Safe">
      <Loaded query={file} doing="Checking">
        {({ plan, json }) => (
          <>
            <Terms plan={plan} />
            <p className="aside">
              Open the file in the Transaction Builder of the Safe at <Hex>{safe}</Hex>, where its members sign it.
            </p>
            <button
              className="button button-main"
              onClick={() => download("safe-batch.json", "application/json", json)}
            >
              Download for the Safe
            </button>
          </>
        )}
      </Loaded>
    </Part>
  );
}

/** No account that may sign is connected. */
function Unsigned({ matter, onClose }: { matter: Matter; onClose: () => void }) {
  const [{ actor }, connection, { needs }] = [useCast(), useSite().connection!, matter];
  const { data: holders } = useQuery({ queryKey: ["holders"], queryFn: () => Governance.read(connection) });
  const safe = [holders?.owner, holders?.governor, holders?.guardian].find(
    (holder) => holder?.kind === "safe" && needs?.accounts.includes(holder.address),
  );
  return (
    <>
      <p>
        This needs {needs ? `the signature of ${needs.role}` : "a signature"}
        {actor ? ", and another account is connected." : "."}
      </p>
      {safe && <ForSafe matter={matter} safe={safe.address} />}
      <Signers suggested={needs?.accounts[0] ?? undefined} />
      <Buttons close={matter.dismiss ?? "Cancel"} onClose={onClose} />
    </>
  );
}

function Signing(props: SigningProps) {
  const { actor } = useCast();
  const { matter, onClose } = props;
  const { title, preface, needs } = matter;
  return (
    <Dialog title={title} onClose={onClose}>
      {preface}
      {actor && (!needs || needs.accounts.includes(actor.address)) ? (
        <Review key={`${title} ${actor.address}`} {...props} actor={actor} />
      ) : (
        <Unsigned matter={matter} onClose={onClose} />
      )}
    </Dialog>
  );
}

/** Holds the dialog above the pages, since what it sends often removes the row that opened it. */
export function SigningProvider({ children }: { children: ReactNode }) {
  const [matter, setMatter] = useState<Matter>();
  // A slow page may ask while the dialog is open, and must not retitle what is being signed.
  const [ask] = useState(() => (asked: Matter) => setMatter((open) => open ?? asked));
  return (
    <AskContext value={ask}>
      {children}
      {matter && (
        <Signing
          matter={matter}
          onClose={() => setMatter(undefined)}
          onNext={(next) => setMatter((open) => (open === matter ? next : open))}
        />
      )}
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
