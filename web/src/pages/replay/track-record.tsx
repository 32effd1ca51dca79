import { useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import type { Address } from "viem";
import type { CheckedRecord } from "../../../../src/audit/index.ts";
import { TIERS, trackRecordOf } from "../../../../src/reports/index.ts";
import { Identity, nameOf } from "../../../../src/browser.ts";
import { plural } from "../../../../src/core/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { download } from "../../site/files.ts";
import { chainName } from "../../site/open.ts";
import { useAudit } from "../../site/queries.ts";
import { Button, Field } from "../../ui/forms.tsx";
import { Card, Columns, Facts } from "../../ui/layout.tsx";
import { Empty, Failure, Loaded } from "../../ui/states.tsx";
import { OutOfDate } from "../audit/results.tsx";
import { TrackCard } from "./card.tsx";

const TIER_RULES = {
  ...Object.fromEntries(
    TIERS.map(({ name, actions, days, percent }) => [
      name,
      `${actions} carried out over ${plural(days, "day")}, at most ${100 - percent}% denied`,
    ]),
  ),
  New: "less than that",
  Unverified: "the audit is incomplete",
  Flagged: "the audit found a violation anywhere in this Covenant",
};

/** Anyone can register an identity that points at any Covenant, so one is named only if the owner holds it. */
function useIdentity() {
  const { connection } = useSite();
  return useQuery({
    queryKey: ["identity"],
    async queryFn() {
      if (!connection) return "not in a snapshot";
      const identity = connection.deployment.identity && (await Identity.read(connection));
      if (!identity) return "none named";
      const { id, registry, pointsHere, heldByOwner } = identity;
      if (pointsHere && heldByOwner) return `#${id} in ${registry}`;
      return `#${id} ${pointsHere ? "is not the owner's" : "does not name this Covenant"}`;
    },
  });
}

export function TrackRecord({ status, record }: PageProps & { record: CheckedRecord }) {
  const site = useSite();
  const [{ audit, isBehind }, identity] = [useAudit(status), useIdentity()];
  const keys = [...new Set(status.grants.map(({ key }) => key))];
  const [chosen, choose] = useState<Address>();
  const key = chosen ?? keys[0];
  const card = useRef<SVGSVGElement>(null);
  const save = () =>
    download(`track-record-${key}.svg`, "image/svg+xml", new XMLSerializer().serializeToString(card.current!));
  return (
    <Card
      title="Track record"
      about="Computed from the record. The card proves nothing by itself: it says where to check."
    >
      {key ? (
        <Loaded query={audit} doing="Auditing the record">
          {({ verified, judged }) => (
            <Columns>
              <TrackCard
                ref={card}
                standing={trackRecordOf(record.entries.slice(0, verified.records), key, [
                  verified.verdict,
                  judged.verdict,
                ])}
                facts={{
                  Agent: key,
                  "ERC-8004": identity.data ?? "not read",
                  Covenant: record.covenant,
                  Chain: `${chainName(record.chainId)}, block ${verified.toBlock}${site.snapshot ? ", from a snapshot" : ""}`,
                  Audit: `verify ${verified.verdict}, judge ${judged.verdict}${isBehind ? ", out of date" : ""}`,
                }}
              />
              <>
                <div className="flex flex-wrap items-end gap-2">
                  <Field label="Agent">
                    <select className="control" value={key} onChange={({ target }) => choose(target.value as Address)}>
                      {keys.map((address) => (
                        <option key={address} value={address}>
                          {nameOf(site, address)}
                        </option>
                      ))}
                    </select>
                  </Field>
                  <Button
                    isOff={audit.isFetching || identity.isPending || record.entries.length < verified.records}
                    onClick={save}
                  >
                    Download the card
                  </Button>
                </div>
                {isBehind && <OutOfDate />}
                <Failure title="The identity was not read" error={identity.error} />
                <Facts>{TIER_RULES}</Facts>
              </>
            </Columns>
          )}
        </Loaded>
      ) : (
        <Empty>No agent holds a grant.</Empty>
      )}
    </Card>
  );
}
