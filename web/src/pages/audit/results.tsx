// Verdicts, and what they rest on.
import type { ReactNode } from "react";
import type { Finding, Report } from "../../../../src/audit/index.ts";
import { plural } from "../../../../src/core/index.ts";
import type { EvidenceAudit } from "../../../../src/desk/browser.ts";
import type { ProofVerdict } from "../../../../src/proof/browser.ts";
import { forOwner } from "../../ui/failures.ts";
import { Facts, More, Rows } from "../../ui/layout.tsx";
import { Badge, Notice } from "../../ui/states.tsx";
import { Bullets, Hex, Sentence } from "../../ui/words.tsx";

const Headline = ({ verdict, children }: { verdict: string; children: ReactNode }) => (
  <p role="status" className="text-sm">
    <span className="mr-1.5 *:text-sm">
      <Badge>{verdict}</Badge>
    </span>{" "}
    {children}
  </p>
);

export const OutOfDate = () => (
  <Notice tone="warn" title="Out of date">
    The chain has moved past the block that was checked. A new verdict follows once those blocks are final.
  </Notice>
);

export function ReportResult({ report, answer }: { report: Report; answer?: (finding: Finding) => ReactNode }) {
  const { verdict, records, toBlock, findings, gaps, notes, blindSpots } = report;
  return (
    <>
      <Headline verdict={verdict}>
        {plural(records, "record")}, to block {toBlock.toLocaleString("en-US")}.
        {verdict === "INCOMPLETE" && " Missing data is never clean, and never an accusation."}
      </Headline>
      {findings.length > 0 && (
        <Rows of={findings}>
          {(finding) => (
            <li key={`${finding.kind} ${finding.id} ${finding.message}`} className="space-y-1.5 text-sm">
              <p>
                <strong className="hex font-semibold text-bad">{finding.kind}</strong>{" "}
                <Sentence brief>{finding.message}</Sentence>
              </p>
              {finding.tx && (
                <p className="text-muted">
                  Block {finding.block}, <Hex>{finding.tx}</Hex>
                </p>
              )}
              {finding.acknowledged === undefined ? (
                answer?.(finding)
              ) : (
                <p>The owner acknowledged it: “{finding.acknowledged}”</p>
              )}
            </li>
          )}
        </Rows>
      )}
      {gaps.length > 0 && (
        <Rows of={gaps}>
          {({ fromBlock, toBlock: last, message }) => (
            <li key={`${fromBlock} ${last} ${message}`}>
              <Notice tone="warn" title={`Blocks ${fromBlock} to ${last} went unchecked`}>
                <Sentence brief>{forOwner(message)}</Sentence>
              </Notice>
            </li>
          )}
        </Rows>
      )}
      <div>
        {notes.length > 0 && (
          <More title={plural(notes.length, "note")}>
            <Bullets of={notes.map(({ message }) => message)} />
          </More>
        )}
        {blindSpots.length > 0 && (
          <More title="What this cannot see">
            <Bullets of={blindSpots} />
          </More>
        )}
      </div>
    </>
  );
}

export const EvidenceResult = ({ audit: { verdict, outcome, intent, findings, gaps } }: { audit: EvidenceAudit }) => (
  <>
    <Headline verdict={verdict}>
      {verdict === "CLEAN"
        ? `The evidence gives these verdicts and this basket, and the record shows its intent as ${outcome}.`
        : "The evidence was not borne out."}
    </Headline>
    {verdict !== "CLEAN" && <Bullets of={[...findings.map(({ kind, message }) => `${kind}: ${message}`), ...gaps]} />}
    {intent && <Facts>{{ Intent: <Hex>{intent}</Hex> }}</Facts>}
  </>
);

const LEVELS = {
  "proof-only":
    "Some table of events obeys the policy. No endpoint traced the transaction, so the table is not tied to it.",
  "trace-checked": "The transaction obeys the policy: the proof's table is the one that the endpoint traced.",
};

export const ProofResult = ({ result }: { result: ProofVerdict }) =>
  result.valid ? (
    <>
      <Headline verdict="VALID">{LEVELS[result.level]}</Headline>
      <Facts>
        {{
          Chain: result.reference.chainId,
          [result.reference.kind === "tx" ? "Transaction" : "Subject"]: <Hex>{result.reference.hash}</Hex>,
          Account: <Hex>{result.reference.account}</Hex>,
          Policy: <Hex>{result.policyHash}</Hex>,
        }}
      </Facts>
    </>
  ) : (
    <Headline verdict="INVALID">{result.reason}</Headline>
  );
