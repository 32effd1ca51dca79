// What a request needs from the owner, or how it ended.
import { useQuery } from "@tanstack/react-query";
import type { Address } from "viem";
import { Covenant } from "../../../../src/browser.ts";
import { RefusedError } from "../../../../src/core/index.ts";
import {
  approvalCall,
  auditEvidence,
  checkBasket,
  type DeskRequest,
  evidenceHashOf,
  hasEnded,
  isWorking,
  warningsFor,
} from "../../../../src/desk/browser.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { download } from "../../site/files.ts";
import { REFRESH_MS } from "../../site/queries.ts";
import { forOwner } from "../../ui/failures.ts";
import { Button } from "../../ui/forms.tsx";
import { Failure, Loaded, Notice } from "../../ui/states.tsx";
import { Bullets, Hex, Sentence } from "../../ui/words.tsx";
import { Action, asApprover } from "../../wallet/signing.tsx";
import { EvidenceResult } from "../audit/results.tsx";
import { approvalOf } from "./holds.tsx";
import { nameIn, OwnerOnly } from "./parts.tsx";
import { fetchText, useChange } from "./service.ts";

type Props = PageProps & { request: DeskRequest };

function Approval({ status, request }: Props) {
  const connection = useSite().connection!;
  async function checked() {
    const state = await Covenant.state(connection);
    const payment = checkBasket(connection, state, request);
    const warnings = (await warningsFor(connection, request)).map(({ message }) => message);
    return { state, payment, warnings };
  }
  const check = useQuery({ queryKey: ["basket", request], queryFn: checked, refetchInterval: REFRESH_MS });
  async function plan(_: unknown, from: Address) {
    const { state, payment, warnings } = await checked();
    const lines = [...warnings, ...approvalOf(connection, state, payment).lines];
    return { lines, calls: [await approvalCall(connection, payment, from)] };
  }
  return (
    <Loaded query={check} doing="Recomputing the hashes">
      {({ warnings }) => (
        <>
          {warnings.map((warning) => (
            <Notice key={warning} tone="warn">
              <Sentence brief>{warning}</Sentence>
            </Notice>
          ))}
          <Notice tone={warnings.length > 0 ? "warn" : "good"} title="Checked in this browser">
            The intent pays exactly this basket, and hashes to <Hex>{request.intentHash!}</Hex>.
          </Notice>
          <Action title="Approve" look="button-main mr-2" needs={asApprover(status)} plan={plan}>
            Review and approve
          </Action>
        </>
      )}
    </Loaded>
  );
}

/** The Desk's account of the outcome is held against the record. */
function Evidence({ request }: { request: DeskRequest }) {
  const { id, decision } = request;
  const connection = useSite().connection!;
  const evidence = useQuery({
    queryKey: ["evidence", id, decision?.tx],
    async queryFn() {
      const text = await fetchText(`requests/${encodeURIComponent(id)}/evidence`);
      const audit = await auditEvidence(text, connection);
      if (audit.evidence === null || audit.evidence === evidenceHashOf(request)) return { text, audit };
      throw new RefusedError(
        "BASKET_TAMPERED",
        "The Desk's evidence is not of the basket shown. Audit has the record.",
      );
    },
  });
  return (
    <Loaded query={evidence} doing="Checking the evidence against the chain">
      {({ text, audit }) => (
        <>
          <EvidenceResult audit={audit} />
          <button className="button" onClick={() => download(`evidence-${id}.json`, "application/json", text)}>
            Download the evidence
          </button>
        </>
      )}
    </Loaded>
  );
}

export function NextStep({ status, request }: Props) {
  const { id, state, message, stall, review, verdicts, advice, decision } = request;
  const change = useChange();
  const button = (words: string, action: string, body?: object, look = "") => (
    <Button
      look={look}
      isOff={change.isPending}
      onClick={() => change.mutate({ path: `requests/${encodeURIComponent(id)}/${action}`, body })}
    >
      {words}
    </Button>
  );
  const stalled = stall && (
    <Notice tone="warn" title={hasEnded(state) ? "Not ended on chain" : "Why it waits"}>
      <Sentence>{forOwner(stall)}</Sentence>
    </Notice>
  );
  if (isWorking(state) && !stall) return null;
  if (hasEnded(state)) {
    return (
      <>
        <Notice tone={state === "paid" ? "good" : "warn"}>
          <Sentence brief>{message}</Sentence>
        </Notice>
        {stalled}
        {decision?.tx && decision.outcome !== "held" && <Evidence request={request} />}
      </>
    );
  }
  const raised = advice.filter(({ outcome }) => outcome === "escalate" || outcome === "defer");
  return (
    <>
      {stalled}
      {raised.length > 0 && (
        <Bullets of={raised.map(({ adviser, text }) => `The ${adviser}, a model, says: ${text}`)} />
      )}
      {review.map((offer) => {
        const { item, vendor, findings = [] } = verdicts.find((verdict) => verdict.offer === offer) ?? {};
        return (
          <div
            key={offer}
            role="group"
            aria-label={`Review ${offer}`}
            className="space-y-2 rounded-md bg-warn-wash p-3.5 text-sm"
          >
            <p className="font-semibold text-warn">
              To review: <bdi>{nameIn(request.items, item)}</bdi> from <bdi>{vendor}</bdi>
            </p>
            <Bullets of={findings.map(({ reason }) => reason)} />
            <OwnerOnly status={status}>
              <div className="flex flex-wrap gap-2">
                {button("Accept", "acknowledge", { accept: [offer] }, "button-main")}
                {button("Pick another", "acknowledge", { decline: [offer] })}
              </div>
            </OwnerOnly>
          </div>
        );
      })}
      {state === "awaiting-approval" && <Approval status={status} request={request} />}
      <OwnerOnly status={status}>
        {state === "escalated" && button("Go on anyway", "release", {}, "mr-2")}
        {button("Cancel the request", "cancel")}
      </OwnerOnly>
      <Failure error={change.error} />
    </>
  );
}
