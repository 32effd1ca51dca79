import { type CheckedRecord, describeEntry } from "../../../../src/audit/index.ts";
import type { Entry } from "../../../../src/core/index.ts";
import { mandateChangesAt } from "../../../../src/reports/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { Changes } from "../../ui/changes.tsx";
import { Rows } from "../../ui/layout.tsx";
import { Sentence, when } from "../../ui/words.tsx";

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
  function changesAt(number: number) {
    const changes = mandateChangesAt(entries, number, site, status.balances);
    return changes && <Changes of={changes} />;
  }
  return (
    <Rows of={entries.filter(({ kind }) => RULE_CHANGES.has(kind)).toReversed()}>
      {(entry) => (
        <li key={entry.number} className="grid gap-x-4 text-sm sm:grid-cols-[12rem_1fr]">
          <p className="text-muted tabular-nums">{when(entry.time)}</p>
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
