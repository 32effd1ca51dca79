import { useQuery } from "@tanstack/react-query";
import { isHash } from "viem";
import { z } from "zod";
import { type Connection, Governance, Intent } from "../../../../src/browser.ts";
import { InputError } from "../../../../src/core/index.ts";
import { summarySchema, WAITING } from "../../../../src/desk/browser.ts";
import { useRoute } from "../../route.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { REFRESH_MS } from "../../site/queries.ts";
import { Card, Rows } from "../../ui/layout.tsx";
import { Badge, Empty, Failure, Loaded, Notice } from "../../ui/states.tsx";
import { Bullets, Sentence } from "../../ui/words.tsx";
import { read } from "../desk/service.ts";
import { Held } from "./held.tsx";
import { SendSigned } from "./signed.tsx";
import { resultOf } from "./words.ts";

type Props = PageProps & { connection: Connection };

/** Where a notice's link leads. By then someone may have answered, so it says what became of the hold. */
function Linked({ status, connection, hash }: Props & { hash: string }) {
  const found = useQuery({
    queryKey: ["outcome", hash, status.records],
    async queryFn() {
      const intent = hash.toLowerCase();
      if (!isHash(intent)) throw new InputError("UNKNOWN_INTENT", "This link is cut short or mistyped. Open it again.");
      const [outcome, entry] = await Promise.all([Intent.outcome(connection, intent), Intent.find(connection, intent)]);
      return { outcome, description: await Intent.describe(connection, entry.intent) };
    },
  });
  const hold = status.holds?.find(({ intent }) => intent === hash.toLowerCase()) ?? found.data?.outcome.hold;
  const back = (
    <a className="link text-sm" href="#/inbox">
      All that waits
    </a>
  );
  return (
    <Card title="The request" corner={back}>
      {hold ? (
        <Held status={status} hold={hold} />
      ) : (
        <Loaded query={found} doing="Finding the request">
          {({ outcome, description }) => (
            <>
              <Notice tone={resultOf(outcome)[0]}>
                <Sentence brief>{resultOf(outcome)[1]}</Sentence>{" "}
                {outcome.rejection?.note && <q>{outcome.rejection.note}</q>}
              </Notice>
              <Bullets of={description} />
            </>
          )}
        </Loaded>
      )}
    </Card>
  );
}

/** What is answered on another page: the Desk's requests, and a council's proposals. */
function Elsewhere({ connection }: { connection: Connection }) {
  const requests = useQuery({
    queryKey: ["desk", "waiting"],
    queryFn: () => read(z.object({ requests: z.array(summarySchema) }), "requests?limit=200"),
    enabled: useSite().hasDesk,
    refetchInterval: ({ state }) => !state.error && REFRESH_MS,
  });
  const open = useQuery({ queryKey: ["proposals", "waiting"], queryFn: () => Governance.list(connection) });
  const items = [
    ...(requests.data?.requests ?? [])
      .filter(({ state }) => WAITING.some((waiting) => waiting === state))
      .map(({ id, list, state }) => ({ id, state, words: `Desk: ${list}`, href: `#/desk/${encodeURIComponent(id)}` })),
    ...(open.data?.proposals ?? []).map(({ id, title, state }) => ({
      id,
      state,
      words: `Proposal: ${title}`,
      href: "#/governance",
    })),
  ];
  if (items.length === 0 && !open.error) return null;
  return (
    <Card title="Also waiting">
      <Rows of={items}>
        {({ id, state, words, href }) => (
          <li key={id} className="flex items-baseline justify-between gap-3">
            <a className="link line-clamp-2" href={href}>
              {words}
            </a>
            <Badge>{state.replace("-", " ")}</Badge>
          </li>
        )}
      </Rows>
      <Failure title="Proposals were not read" error={open.error} />
    </Card>
  );
}

export function InboxPage({ status }: PageProps) {
  const { connection } = useSite();
  const [, hash] = useRoute();
  const { holds } = status;
  if (!connection || !holds) return <Empty>Approvals need a live chain. Activity shows what was held.</Empty>;
  if (hash) return <Linked key={hash} status={status} connection={connection} hash={hash} />;
  return (
    <>
      <Card title="Held for approval" about="Read from the chain, newest first. Approval lifts a hold, never a limit.">
        {holds.length === 0 && <Empty>Nothing is held.</Empty>}
        <Rows of={holds}>
          {(hold) => (
            <li key={hold.intent}>
              <Held hold={hold} status={status} />
            </li>
          )}
        </Rows>
        {holds.length > 0 && connection.contractVersion > 1 && <SendSigned connection={connection} />}
      </Card>
      <Elsewhere connection={connection} />
    </>
  );
}
