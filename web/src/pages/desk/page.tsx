import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import { keccak256, toHex } from "viem";
import { z } from "zod";
import {
  type Catalogue,
  catalogueSchema,
  REQUEST_LIMITS,
  type RequestSummary,
  summarySchema,
  WAITING,
} from "../../../../src/desk/browser.ts";
import { listOf, RefusedError } from "../../../../src/core/index.ts";
import { useRoute } from "../../route.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { REFRESH_MS } from "../../site/queries.ts";
import { forOwner } from "../../ui/failures.ts";
import { Button, Field } from "../../ui/forms.tsx";
import { Card, Columns, Rows } from "../../ui/layout.tsx";
import { Empty, Failure, Loaded } from "../../ui/states.tsx";
import { when } from "../../ui/words.tsx";
import { OwnerOnly, StateBadge } from "./parts.tsx";
import { RequestView } from "./request.tsx";
import { read, useChange } from "./service.ts";

const EXAMPLE = "two VPS (2 vCPU, 4 GB) for one month, a .com domain for a year and 1 TB of object storage";
const MOST_LISTED = 200;

const pageSchema = z.object({ requests: z.array(summarySchema) });

const isWaiting = ({ state, stall }: RequestSummary): boolean =>
  stall !== undefined || WAITING.some((waiting) => waiting === state);

function NewRequest({ status, catalogue }: PageProps & { catalogue: UseQueryResult<Catalogue> }) {
  const [list, setList] = useState("");
  // Asking again after a lost reply finds the first request. Once one is known, this form is gone.
  const [form] = useState(() => crypto.randomUUID());
  const asking = useChange(({ id }) => (location.hash = `#/desk/${id}`));
  return (
    <Card title="New request" about="Agents find offers, a Guard judges them, and nothing is paid until you approve.">
      <Loaded query={catalogue} doing="Reading the catalogue">
        {({ items, synthetic }) => (
          <>
            <Field label="What to buy">
              <textarea
                rows={3}
                maxLength={REQUEST_LIMITS.listCharacters}
                className="control"
                value={list}
                onChange={({ target }) => setList(target.value)}
              />
            </Field>
            <p className="aside">
              The catalogue has {listOf(items.slice(0, 12).map(({ name }) => name))}
              {items.length > 12 && ", among others"}.{" "}
              {synthetic && (
                <>
                  Its sellers and prices are made up.{" "}
                  <button className="link" onClick={() => setList(EXAMPLE)}>
                    Use an example
                  </button>
                </>
              )}
            </p>
            <OwnerOnly status={status}>
              <Button
                look="button-main"
                isOff={!list.trim() || asking.isPending}
                onClick={() =>
                  asking.mutate({ path: "requests", body: { list }, key: `${form} ${keccak256(toHex(list.trim()))}` })
                }
              >
                Ask the agents
              </Button>
            </OwnerOnly>
            <Failure error={asking.error} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Requests() {
  const requests = useQuery({
    queryKey: ["desk", "requests"],
    async queryFn() {
      const pages = await Promise.all(
        ["open=true", `limit=${MOST_LISTED}`].map((query) => read(pageSchema, `requests?${query}`)),
      );
      return [...new Map(pages.flatMap(({ requests: page }) => page).map((one) => [one.id, one])).values()];
    },
    refetchInterval: REFRESH_MS,
  });
  return (
    <Card title="Requests" about="Those that wait for the owner, then the newest.">
      <Loaded query={requests} doing="Reading the requests">
        {(all) =>
          all.length === 0 ? (
            <Empty>Nothing has been asked for yet.</Empty>
          ) : (
            <Rows of={all.toSorted((a, b) => Number(isWaiting(b)) - Number(isWaiting(a)))}>
              {({ id, list, state, createdAt, stall }) => (
                <li key={id} className="space-y-1">
                  <a href={`#/desk/${encodeURIComponent(id)}`} className="link line-clamp-2">
                    {list}
                  </a>
                  <p className="aside">
                    <StateBadge state={state} /> {when(createdAt)}
                  </p>
                  {stall && <p className="aside line-clamp-2 wrap-anywhere">{forOwner(stall)}</p>}
                </li>
              )}
            </Rows>
          )
        }
      </Loaded>
    </Card>
  );
}

export function DeskPage({ status }: PageProps) {
  const { hasDesk } = useSite();
  const [, id] = useRoute();
  const catalogue = useQuery({
    queryKey: ["catalogue"],
    queryFn: () => read(catalogueSchema, "catalogue"),
    enabled: hasDesk,
  });
  const { error } = catalogue;
  const closure = hasDesk
    ? error instanceof RefusedError && error.code === "DESK_CLOSED" && error.message
    : "This site has no Desk behind it. To ask agents to buy a list, run `covenant serve`.";
  if (!status.holds) return <Empty>Requests and approvals need a live chain. Replay shows what was held.</Empty>;
  if (!closure && id) return <RequestView key={id} id={id} status={status} />;
  if (closure) return <Empty>{closure}</Empty>;
  return (
    <Columns>
      <NewRequest status={status} catalogue={catalogue} />
      <Requests />
    </Columns>
  );
}
