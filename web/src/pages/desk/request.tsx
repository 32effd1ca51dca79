import { useQuery } from "@tanstack/react-query";
import { dollars, listOf } from "../../../../src/core/index.ts";
import { describeNeed, type DeskRequest, isWorking, requestSchema, totalOf } from "../../../../src/desk/browser.ts";
import { usdWords } from "../../../../src/mandate/index.ts";
import type { PageProps } from "../../site/context.ts";
import { REFRESH_MS } from "../../site/queries.ts";
import { forOwner } from "../../ui/failures.ts";
import { Card, Columns, More } from "../../ui/layout.tsx";
import { Badge, Loaded, Loading, Notice } from "../../ui/states.tsx";
import { Bullets, Sentence } from "../../ui/words.tsx";
import { NextStep } from "./next-step.tsx";
import { nameIn, StateBadge } from "./parts.tsx";
import { read, useTimeline } from "./service.ts";

const Basket = ({ request: { lines, items, offers } }: { request: DeskRequest }) => (
  <table className="ledger text-sm">
    <thead>
      <tr>
        <th>Item</th>
        <th>Vendor</th>
        <th className="figure">Price</th>
      </tr>
    </thead>
    <tbody>
      {lines.map((line, index) => (
        <tr key={`${line.offer} ${index}`}>
          <td className="wrap-anywhere">
            {describeNeed(line, items)}
            {offers
              .filter(({ id, source }) => id === line.offer && source)
              .map(({ id, product, url }) => (
                <p key={id} className="aside">
                  <bdi>{product}</bdi>, from <bdi>{url}</bdi>
                </p>
              ))}
          </td>
          <td className="wrap-anywhere">{line.vendor}</td>
          <td className="figure">{usdWords(line.usd)}</td>
        </tr>
      ))}
    </tbody>
    <tfoot>
      <tr>
        <th scope="row" colSpan={2}>
          Total
        </th>
        <td className="figure font-semibold">{dollars(totalOf(lines))}</td>
      </tr>
    </tfoot>
  </table>
);

/** A listing is its seller's own words, so all of it is shown as text, its URL too. */
function Verdicts({ request: { verdicts, offers, lines, items, intent } }: { request: DeskRequest }) {
  const standing = intent
    ? "They are part of the evidence, whose hash is in the intent."
    : "They are the Desk's word until the basket is hashed.";
  return (
    <Card title="Verdicts" about={`The Guard's rules on each offer. ${standing}`}>
      <ul className="rows text-sm">
        {verdicts.map(({ offer: id, item, vendor, unitUsd, verdict, findings }) => {
          const offer = offers.find((one) => one.id === id);
          return (
            <li key={id} className="space-y-1">
              <p className="flex flex-wrap items-baseline gap-x-2">
                <Badge>{verdict}</Badge>
                <span className="min-w-0 font-medium">
                  <bdi>{nameIn(items, item)}</bdi> from <bdi>{vendor ?? "no seller"}</bdi>
                </span>
                {lines.some((line) => line.offer === id) && <Badge>in the basket</Badge>}
                <span className="ml-auto text-muted tabular-nums">{unitUsd && usdWords(unitUsd)}</span>
              </p>
              {findings.length > 0 && <Bullets of={findings.map(({ rule, reason }) => `${rule}: ${reason}`)} />}
              {offer && (
                <More title={`Listing ${id}`}>
                  <blockquote className="space-y-1 border-l-2 border-line pl-3 text-muted">
                    <p>{offer.product}</p>
                    <p>{offer.text}</p>
                    <p className="hex">{offer.url}</p>
                  </blockquote>
                </More>
              )}
            </li>
          );
        })}
      </ul>
    </Card>
  );
}

function Timeline({ request }: { request: DeskRequest }) {
  const events = useTimeline(request);
  return (
    <Card title="Timeline" about="What each agent did, as it happens.">
      <div role="log">
        <ol className="space-y-2.5 border-l-2 border-line pl-4 text-sm">
          {events.map(({ id: number, actor, at, message }) => (
            <li key={number}>
              <span className="font-medium capitalize">{actor}</span>{" "}
              <span className="text-xs text-muted">{new Date(at).toLocaleTimeString()}</span>
              <p className="text-muted">
                <Sentence brief>{forOwner(message)}</Sentence>
              </p>
            </li>
          ))}
        </ol>
      </div>
      {isWorking(request.state) && !request.stall && <Loading>The agents are at work</Loading>}
    </Card>
  );
}

export function RequestView({ id, status }: PageProps & { id: string }) {
  const query = useQuery({
    queryKey: ["desk", "request", id],
    queryFn: () => read(requestSchema, `requests/${encodeURIComponent(id)}`),
    refetchInterval: REFRESH_MS,
  });
  return (
    <>
      <a href="#/desk" className="link block w-fit text-sm">
        All requests
      </a>
      <Loaded query={query} doing="Reading the request">
        {(request) => (
          <Columns>
            <>
              <Card title="Request" about={request.list} corner={<StateBadge state={request.state} />}>
                {request.lines.length > 0 && <Basket request={request} />}
                {request.unmatched.length > 0 && (
                  <Notice tone="warn" title="Not in the catalogue">
                    {listOf(request.unmatched)}
                  </Notice>
                )}
                {request.unfilled.length > 0 && (
                  <Notice tone="warn" title="No permitted offer">
                    {listOf(request.unfilled.map((item) => nameIn(request.items, item)))}
                  </Notice>
                )}
                <NextStep status={status} request={request} />
              </Card>
              <Timeline request={request} />
            </>
            {request.verdicts.length > 0 && <Verdicts request={request} />}
          </Columns>
        )}
      </Loaded>
    </>
  );
}
