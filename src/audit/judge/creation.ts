// Whether a Covenant is a released build, made by a released constructor.
import { getContractAddress } from "viem";
import { dollars } from "../../core/amounts.ts";
import { type Component, inspectCovenant, inspectOracles, isReleasedCreation } from "./build.ts";
import { fetchTransaction, proveBlock } from "../read/fetch.ts";
import type { Recorded, RecordedAs } from "../read/recorded.ts";
import type { ReportDraft } from "../report/report.ts";
import type { AuditRun } from "../run.ts";

/** Another constructor can leave the released code, over planted storage or a Vault that has given an allowance. */
async function checkCreation(run: AuditRun, draft: ReportDraft, build: Component[]): Promise<void> {
  const { reader, evidence, entries } = run;
  if (reader) {
    const live = { ...run, reader };
    await proveBlock(live, evidence.createdIn);
    await fetchTransaction(live, (entries[0] as Recorded).tx, evidence.createdIn, false);
  }
  const created = entries[0] as RecordedAs<"Created">;
  const { tx, block } = created;
  const { transaction } = evidence.transactions[tx] ?? {};
  if (!transaction) {
    draft.gap("history", block, block, "The transaction that created the Covenant is missing.", tx);
  } else if (
    transaction.to !== null ||
    getContractAddress({ from: transaction.from, nonce: BigInt(transaction.nonce) }) !== evidence.covenant
  ) {
    const message =
      "A contract created the Covenant, so its constructor cannot be compared. It may have left its creator a way to take the money.";
    draft.gap("creation", block, block, message, tx);
  } else if (!isReleasedCreation(transaction.input, created, build)) {
    const message =
      "The Covenant was created by a constructor that is not the released one, and may have planted storage.";
    draft.find({ kind: "UNKNOWN_BUILD", tx, block, message });
  }
}

function notePast({ entries }: AuditRun, draft: ReportDraft): void {
  for (const { past, tx } of entries.filter((entry) => entry.kind === "PastImported")) {
    const message = `This Covenant says that it succeeds ${past.from}. What it imported from there, such as ${dollars(past.totalUsd)} spent, is its creator's word: audit that Covenant too, and compare.`;
    draft.note("TRUST", message, tx);
  }
}

export async function checkBuild(run: AuditRun, draft: ReportDraft): Promise<Component[]> {
  const { createdIn, pin } = run.evidence;
  const build = (await Promise.all([inspectCovenant(run), inspectOracles(run)])).flat();
  for (const { name, address, released } of build) {
    if (released === undefined)
      draft.gap("build", createdIn, pin.block, `The code of ${name} at ${address} is not known.`);
    else if (!released) {
      const message = `${name} at ${address} is not a build that this release knows. If a newer one deployed it, judge with that.`;
      draft.find({ kind: "UNKNOWN_BUILD", message }, address);
    }
  }
  if (build[0]?.released) await checkCreation(run, draft, build);
  notePast(run, draft);
  return build;
}
