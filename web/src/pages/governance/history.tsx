import type { Address } from "viem";
import type { CheckedRecord } from "../../../../src/audit/export.ts";
import { tokenAmong } from "../../../../src/reports/snapshot.ts";
import { describeEntry } from "../../../../src/audit/report/words.ts";
import { nameOf } from "../../../../src/client/name/names.ts";
import type { Entry } from "../../../../src/core/entry.ts";
import { isoTime } from "../../../../src/core/time.ts";
import { describeChanges } from "../../../../src/mandate/changes.ts";
import { timeWords } from "../../../../src/mandate/readback.ts";
import { mandateOf } from "../../../../src/mandate/terms.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { Changes } from "../../ui/changes.tsx";
import { Rows } from "../../ui/layout.tsx";
import { Sentence } from "../../ui/words.tsx";

const RULE_CHANGES = new Set<Entry["kind"]>([
  "Created",
  "MandateSet",
  "OwnerLimitsSet",
  "TokenClassified",
  "OracleSet",
  "RoleProposed",
  "RoleSet",
  "WalletSet",
  "GuardDisabled",
  "FreezeSet",
  "DeficitCleared",
  "ConditionsSet",
  "BudgetsSet",
  "PayeeAdded",
  "Named",
  "FreeSalesPermitted",
  "PastImported",
]);

export function History({ status, record: { entries, tokens } }: PageProps & { record: CheckedRecord }) {
  const site = useSite();
  const mandates = entries.filter((entry) => entry.kind === "MandateSet");
  function changesAt(number: number) {
    const index = mandates.findIndex((entry) => entry.number === number);
    const [before, after] = [mandates[index - 1], mandates[index]];
    if (!before || !after) return null;
    const added = entries
      .slice(before.number, number)
      .flatMap((entry) => (entry.kind === "PayeeAdded" ? entry.payee : []));
    const labels = { payeeAt: (payee: Address) => nameOf(site, payee), tokenAt: tokenAmong(status.balances) };
    const inForce = { ...before.mandate, payees: [...before.mandate.payees, ...added] };
    return <Changes of={describeChanges(mandateOf(inForce, labels), mandateOf(after.mandate, labels))} />;
  }
  return (
    <Rows of={entries.filter(({ kind }) => RULE_CHANGES.has(kind)).toReversed()}>
      {(entry) => (
        <li key={entry.number} className="grid gap-x-4 text-sm sm:grid-cols-[12rem_1fr]">
          <p className="text-muted tabular-nums">{timeWords(isoTime(entry.time))}</p>
          <div className="min-w-0 space-y-2">
            <p>
              <Sentence brief={entry.kind !== "Named"}>{describeEntry(entry, tokens)}</Sentence>
            </p>
            {changesAt(entry.number)}
          </div>
        </li>
      )}
    </Rows>
  );
}
