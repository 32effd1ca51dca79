import { expect, it } from "vitest";
import { readState } from "../../src/client/covenant/state.ts";
import { hashIntent, paymentSchema } from "../../src/core/intent.ts";
import { checkBasket } from "../../src/desk/approval.ts";
import { payoutsOf } from "../../src/desk/basket.ts";
import { bundleOf } from "../../src/desk/bundle.ts";
import { LIST, sandboxDesk } from "../../src/scenarios/desk/arena.ts";
import { attend } from "../../src/desk/owner.ts";
import { hashOf } from "../../src/core/canonical.ts";
import { useSandbox } from "../support/sandbox.ts";

let honest, state;
const sandbox = useSandbox({
  async prepare(world) {
    const desk = await sandboxDesk(world);
    const owner = { review: async ({ review }) => ({ accept: review }), approve: async () => undefined };
    honest = await attend(desk, (await desk.open({ list: LIST })).id, owner);
    state = await readState(world.connection);
    await desk.close();
  },
});

const stranger = () => sandbox.deployment.accounts.stranger;
const rehash = (request) => (request.intentHash = hashIntent(sandbox.connection, paymentSchema.parse(request.intent)));

it("gives the payment of an honest basket", () => {
  expect(hashIntent(sandbox.connection, checkBasket(sandbox.connection, state, honest))).toBe(honest.intentHash);
});

it.each([
  ["a payee swapped", "does not hash to the hash given", (request) => (request.intent.payouts[0].payee = stranger())],
  [
    "an amount raised, and hashed again",
    "other payees or amounts",
    (request) => ((request.intent.payouts[0].amount += "0"), rehash(request)),
  ],
  ["a line shown cheaper", "other payees or amounts", (request) => (request.lines[0].usd = "1")],
  ["a total shown lower", "other payees or amounts", (request) => (request.totalUsd = "1")],
  [
    "a stock for the stablecoin",
    "not one of this Covenant's stablecoins",
    (request) => ((request.intent.token = sandbox.deployment.tokens.NVDAB), rehash(request)),
  ],
  [
    "a verdict changed",
    "the intent's evidence",
    (request) => (request.verdicts.find(({ verdict }) => verdict === "BLOCK").verdict = "ALLOW"),
  ],
  ["another memo", "reference or memo", (request) => ((request.intent.memo = "Rent"), rehash(request))],
  ["another reference", "reference or memo", (request) => ((request.intent.ref = "INV-204"), rehash(request))],
  ["a tab", "funds a tab", (request) => ((request.intent.tab = stranger()), rehash(request))],
  ["no intent", "no intent", (request) => (request.intent = null)],
  [
    "a stranger under a vendor's name, with every hash made again",
    "is not the address of",
    (request) => {
      request.lines[0].payee = stranger();
      request.intent.payouts = payoutsOf(request.lines, 18);
      request.intent.header.evidence = hashOf(bundleOf(request));
      rehash(request);
    },
  ],
])("refuses %s", (_, message, tamper) => {
  const request = structuredClone(honest);
  tamper(request);
  expect(() => checkBasket(sandbox.connection, state, request)).toThrow(message);
});
