import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { requestSchema } from "../../src/desk/api.ts";
import { evidenceFile } from "../../src/desk/bundle.ts";
import { buy, sandboxDesk } from "../../src/scenarios/desk/arena.ts";
import { auditEvidence } from "../../src/desk/evidence.ts";
import { secretsIn } from "../../src/desk/offers/folder.ts";
import { planSchema } from "../../src/desk/plan/plan.ts";
import { nodesOf } from "../../src/desk/plan/tree.ts";
import { canonical, hashOf } from "../../src/core/canonical.ts";
import { sign } from "../../src/desk/signed.ts";
import { openStore } from "../../src/desk/store.ts";
import { readJson } from "../../src/files/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

let file;
const world = useSandbox({
  async prepare(sandbox) {
    const desk = await sandboxDesk(sandbox);
    file = await desk.evidence((await buy(sandbox, desk)).id);
    await desk.close();
  },
});
const audit = (contents) => auditEvidence(contents, world.connection);

/** The file as someone with a key of their own would change it. With `rehash`, the intent is made to fit. */
async function forged(change, { rehash = true } = {}) {
  const { body } = JSON.parse(file);
  change(body.bundle, body);
  if (rehash) body.intent.header.evidence = hashOf(body.bundle);
  return canonical(await sign("evidence", body, `0x${"11".repeat(32)}`));
}

it("is CLEAN as the Desk wrote it", async () => {
  expect(await audit(Buffer.from(file))).toMatchObject({
    verdict: "CLEAN",
    outcome: "allowed",
    findings: [],
    gaps: [],
  });
});

it("fails on one changed byte, anywhere", async () => {
  const bytes = Buffer.from(file);
  const places = [...bytes.keys()].filter((place) => place % 101 === 0 || place >= bytes.length - 20);
  for (const place of places) {
    // The second turns a hexadecimal letter into its capital, which is the same number.
    for (const flip of [0x01, 0x20]) {
      expect((await audit(bytes.with(place, bytes[place] ^ flip))).verdict, `byte ${place}`).toBe("VIOLATION");
    }
  }
  for (const changed of [`${file}\n`, `\uFEFF${file}`, file.slice(0, -1), ""]) {
    expect((await audit(Buffer.from(changed))).verdict).toBe("VIOLATION");
  }
});

it.each([
  ["the list", (bundle) => (bundle.request.list = "a yacht"), { rehash: false }, "EVIDENCE_CHANGED"],
  ["the list and its hash", (bundle) => (bundle.request.list = "a yacht"), {}, "NOT_ON_RECORD"],
  ["a verdict", (bundle) => (bundle.verdicts[4].verdict = "ALLOW"), {}, "VERDICTS_WRONG"],
  ["an acknowledgement", (bundle) => (bundle.basket.acknowledged = []), {}, "BASKET_WRONG"],
  ["the memo", (_, body) => (body.intent.memo = "Rent"), {}, "TEXTS_WRONG"],
  ["the reference", (_, body) => (body.intent.ref = "INV-204"), {}, "TEXTS_WRONG"],
  ["the payment, to fund a tab,", (_, body) => (body.intent.tab = body.covenant), {}, "EVIDENCE_CHANGED"],
  ["a payout", (_, body) => (body.intent.payouts[0].amount = "1"), {}, "PAYOUTS_WRONG"],
])("fails where %s is changed and signed anew", async (_, change, options, kind) => {
  const { verdict, findings } = await audit(await forged(change, options));
  expect([verdict, findings[0].kind]).toEqual(["VIOLATION", kind]);
});

it.each([
  ["no transaction", { tx: null }],
  ["a transaction that the endpoint lacks", { tx: `0x${"22".repeat(32)}` }],
  ["another chain", { chainId: 56 }],
])("is INCOMPLETE with %s", async (_, change) => {
  expect((await audit(await forged((_, body) => Object.assign(body, change)))).verdict).toBe("INCOMPLETE");
});

describe("version 1", () => {
  const sample = (name) => fileURLToPath(new URL(`../samples/${name}`, import.meta.url));
  const saved = readFileSync(sample("desk-evidence-v1.jcs"), "utf8");
  const { body } = JSON.parse(saved);

  it("of the evidence recomputes to the hash that was approved", async () => {
    expect(await audit(saved)).toMatchObject({
      intent: "0xeb2ea085f7d034889763459c2c8c5447a1dc7b6e9af07db5a65b50c517c1b301",
      findings: [],
    });
  });

  it("of the database and the secrets gives that same evidence", async () => {
    const folder = scratchFolder();
    copyFileSync(sample("desk-v1.db"), join(folder, "desk.db"));
    copyFileSync(sample("desk-secrets-v1.json"), join(folder, "secrets.json"));
    const store = openStore(join(folder, "desk.db"), body);
    const request = requestSchema.parse(store.get(store.list(1)[0].id).request);
    expect(store.events(request.id).at(-1)).toMatchObject({ state: "paid", actor: "contract" });
    store.close();
    expect(await evidenceFile(request, body, secretsIn(folder).signingKey)).toBe(saved);
  });

  it("of a plan opens", () => {
    expect(nodesOf(readJson(sample("desk-plan-v1.json"), planSchema).root).map(({ budgetUsd }) => budgetUsd)).toEqual([
      "240",
      "84",
      "84",
      "72",
    ]);
  });
});
