import { useMemo, useState } from "react";
import type { CheckedRecord, Finding, JudgedDecision } from "../../../../src/audit/index.ts";
import { Covenant } from "../../../../src/browser.ts";
import { isDecided, quote } from "../../../../src/core/index.ts";
import { unlistedIn } from "../../../../src/reports/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { useAudit, useRecord } from "../../site/queries.ts";
import { Button, Field, Form } from "../../ui/forms.tsx";
import { Card, Columns, More, Rows } from "../../ui/layout.tsx";
import { Reasons } from "../../ui/reasons.tsx";
import { Badge, Empty, Loaded } from "../../ui/states.tsx";
import { Hex, Sentence, when } from "../../ui/words.tsx";
import { asOwner, useAsk } from "../../wallet/signing.tsx";
import { Files } from "./files.tsx";
import { PremiumChart } from "./premium.tsx";
import { OutOfDate, ReportResult } from "./results.tsx";

function Acknowledge({ status, finding: { id } }: PageProps & { finding: Finding }) {
  const ask = useAsk();
  const acknowledge = ({ note }: Record<"note", string>) =>
    ask({
      title: "Acknowledge the finding",
      needs: asOwner(status.roles),
      plan: (connection) => ({
        lines: [`Put ${quote(note)} on the public record, against ${id}.`, "The finding and the verdict stand."],
        calls: Covenant.planAcknowledge(connection, { finding: id, note }).transactions,
      }),
    });
  return (
    <More title="Acknowledge, as the owner">
      <Form onSubmit={acknowledge}>
        <Field label="Note">
          <input name="note" required maxLength={120} className="control" />
        </Field>
        <button className="button">Acknowledge</button>
      </Form>
    </More>
  );
}

function Decisions({ decisions, record }: { decisions: JudgedDecision[]; record?: CheckedRecord }) {
  const unlisted = useMemo(() => unlistedIn(record?.entries ?? []), [record]);
  const [wanted, want] = useState("");
  const shown = decisions.filter(({ outcome }) => outcome.includes(wanted)).toReversed();
  const filter = (
    <select
      aria-label="Outcome"
      className="control w-auto"
      value={wanted}
      onChange={({ target }) => want(target.value)}
    >
      <option value="">all</option>
      <option>allowed</option>
      <option>denied</option>
      <option>held</option>
    </select>
  );
  return (
    <Card title="Decisions" about="Newest first, each with every rule that it failed." corner={filter}>
      {shown.length === 0 && <Empty>There is no {wanted} decision on the record.</Empty>}
      <Rows of={shown}>
        {({ number, outcome, reasons, agrees, words, basis, tx, entry }) => (
          <li key={number} className="space-y-1 text-sm">
            <p className="space-x-2 text-muted">
              <Badge>{outcome}</Badge>
              {!agrees && <Badge tone="bad">the model disagrees</Badge>}
              <span>
                Entry {number}, {when(entry.time)}
              </span>
            </p>
            <p>
              <Sentence brief>{words}</Sentence>
            </p>
            <Reasons
              of={reasons}
              causes={isDecided(entry) ? entry.grounds?.causes : []}
              unlisted={unlisted.get(number)}
            />
            <More title="What it was decided on">
              <p>{basis}</p>
              <Hex>{tx}</Hex>
            </More>
          </li>
        )}
      </Rows>
    </Card>
  );
}

export function AuditPage({ status }: PageProps) {
  const { connection } = useSite();
  const [{ audit, isBehind }, record] = [useAudit(status), useRecord(status)];
  const answer = connection && ((finding: Finding) => <Acknowledge status={status} finding={finding} />);
  const again = connection && (
    <Button isOff={audit.isFetching} onClick={() => void audit.refetch()}>
      {audit.isFetching ? "Running…" : "Run again"}
    </Button>
  );
  return (
    <>
      {isBehind && <OutOfDate />}
      <Columns>
        <>
          <Card title="Verify" about="Does the money match the record?" corner={again}>
            <Loaded query={audit} doing="Following the money">
              {({ verified }) => <ReportResult report={verified} answer={answer} />}
            </Loaded>
          </Card>
          <Card title="Judge" about="Was each decision right, and is the code a release?">
            <Loaded query={audit} doing="Deciding each intent again">
              {({ judged }) => <ReportResult report={judged} answer={answer} />}
            </Loaded>
          </Card>
        </>
        <>
          <Files />
          <Card
            title="Off-hours premium"
            about="The oracle's price over the last close, at each trade while the market was closed."
          >
            <Loaded query={record} doing="Reading the record">
              {(data) => <PremiumChart record={data} />}
            </Loaded>
          </Card>
        </>
      </Columns>
      {audit.data && audit.data.judged.records > 0 && (
        <Decisions decisions={audit.data.judged.decisions} record={record.data} />
      )}
    </>
  );
}
