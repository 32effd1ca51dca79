import assert from "node:assert/strict";
import type { Hex } from "viem";
import { chainTime } from "../../chain/node.ts";
import { covenantCall } from "../../client/covenant/connection.ts";
import { approveCall } from "../../client/hold/holds.ts";
import { signIntent } from "../../client/intent/submit.ts";
import { BOUNDS } from "../../core/bounds.ts";
import { hashIntent, type Payment } from "../../core/intent.ts";
import { type GrantTerms, RIGHTS } from "../../core/terms.ts";
import { DAY, HOUR } from "../../core/time.ts";
import type { Actor } from "../../sandbox/cast.ts";
import type { Scene } from "../story.ts";
import { attackScene, usd } from "./arena.ts";
import { passed, setLocks } from "./locks.ts";

export const treeScene: Scene = attackScene("Agents try to outgrow their grants", async (arena, step) => {
  const { connection, sandbox, usdt } = arena;
  const [lead, first, second] = ["council-1", "council-2", "council-3"] as const;
  const terms: GrantTerms = {
    key: arena.addressOf(lead),
    budget: usd(100),
    perAction: usd(80),
    expiry: (await chainTime(connection.node)) + DAY,
    rights: RIGHTS.pay | RIGHTS.delegate,
    payees: [arena.addressOf("vendor-01")],
    tokens: [usdt],
  };
  const issueCall = (parent: number, changes: Partial<GrantTerms>) =>
    covenantCall(connection, "issueGrant", [parent, { ...terms, ...changes }]);
  const delegate = async (by: Actor, parent: number, to: Actor, changes: Partial<GrantTerms> = {}) => {
    await arena.send(by, issueCall(parent, { key: arena.addressOf(to), ...changes }));
    return (await connection.read.status()).grantCount;
  };
  const paying = async (grant: number, dollars: number) => ({
    intent: await arena.payment({ "vendor-01": dollars }, { grant }),
  });

  const parent = await delegate("agent", arena.grant, lead);
  const left = await delegate(lead, parent, first, { budget: usd(80) });
  const right = await delegate(lead, parent, second, { budget: usd(80), rights: RIGHTS.pay });
  await step("Two children with $80 each outspend a parent with $100", async () => {
    await arena.pays({ "vendor-01": 80 }, first, await paying(left, 80));
    return arena.stops(["BudgetExceeded"], second, await paying(right, 20.000001));
  });

  const wider: [what: string, field: string, Partial<GrantTerms>][] = [
    ["a larger budget", "budget", { budget: terms.budget + 1n }],
    ["more per action", "perAction", { perAction: terms.perAction + 1n }],
    ["a later expiry", "expiry", { expiry: terms.expiry + 1 }],
    ["the right to trade", "rights", { rights: terms.rights | RIGHTS.trade }],
    ["any payee", "rights", { rights: terms.rights | RIGHTS.anyPayee, payees: [] }],
    ["any token", "rights", { rights: terms.rights | RIGHTS.anyToken, tokens: [] }],
    ["another payee", "payees", { payees: [arena.addressOf("vendor-02")] }],
    ["another token", "tokens", { tokens: Object.values(sandbox.deployment.tokens) }],
  ];
  for (const [what, field, changes] of wider) {
    await step(`A child is given ${what}`, () =>
      arena.reverts(new RegExp(`WiderThanParent.*${field}`), lead, issueCall(parent, changes)),
    );
  }
  await step("A child that may not delegate does", () =>
    arena.reverts("MayNotDelegate", second, issueCall(right, { budget: 1n, rights: RIGHTS.pay })),
  );

  // The root is at depth 1 and the parent at 2.
  let leaf = await delegate(lead, parent, first);
  for (let depth = 4; depth <= BOUNDS.grantDepth; depth++) leaf = await delegate(first, leaf, first);
  await step("The tree is taken to a ninth level", () =>
    arena.reverts(/OutOfBounds.*depth/, first, issueCall(leaf, { budget: 1n })),
  );
  await step("An ancestor expires, and a grant six levels below it pays", () =>
    sandbox.aside(async () => {
      await sandbox.warpTo(terms.expiry);
      return arena.stops(["GrantInactive"], first, await paying(leaf, 1));
    }),
  );
  await step("An ancestor is revoked, and that grant pays", async () => {
    await arena.pays({ "vendor-01": 1 }, first, await paying(leaf, 1));
    await arena.send("agent", covenantCall(connection, "revokeGrant", [parent]));
    const payment = covenantCall(connection, "pay", [(await paying(leaf, 2)).intent, "0x", "0x"]);
    return arena.reverts("NotAgent", first, payment, issueCall(left, { budget: 1n }));
  });
});

export const relayScene: Scene = attackScene("A hostile relayer", async (arena, step) => {
  const { connection, sandbox } = arena;
  const signatureOf = async (intent: Payment) => (await signIntent(connection, sandbox.as("agent"), intent)).signature;
  const relay = (intent: Payment, signature: Hex, guardPass: Hex = "0x") =>
    covenantCall(connection, "pay", [intent, signature, guardPass]);

  const basket = { "vendor-01": 10, "vendor-02": 5 };
  const intent = await arena.payment(basket);
  const signature = await signatureOf(intent);
  await step("It changes the payee", async () => {
    const { payouts } = await arena.payment({ "vendor-03": 15 });
    return arena.reverts("NotAgent", "relayer", relay({ ...intent, payouts }, signature));
  });
  await step("It gives too little gas, so that a payout would fail", () =>
    arena.reverts("NotEnoughGas", "relayer", { ...relay(intent, signature), gas: 300_000n }),
  );
  await step("It sends during a freeze, to use the intent up", async () => {
    await arena.send("owner", covenantCall(connection, "freeze", []));
    const outcome = await arena.reverts(/RelayRefused.*Frozen/, "relayer", relay(intent, signature));
    await arena.send("owner", covenantCall(connection, "unfreeze", []));
    return outcome;
  });
  await step("After all three, an honest relayer sends it", async () => {
    await arena.pays(basket, "stranger", { intent, signature });
    return "paid in full";
  });
  await step("A retry is held, and it waits out the repeat window", async () => {
    const retry = await arena.payment(basket);
    const signed = { intent: retry, signature: await signatureOf(retry) };
    await arena.stops(["Repeat"], "relayer", signed);
    await sandbox.warpTo((await chainTime(connection.node)) + HOUR);
    return arena.reverts(/RelayRefused.*Repeat/, "relayer", relay(retry, signed.signature));
  });

  await setLocks(arena);
  const locked = await passed(arena, await arena.payment({ "vendor-04": 25 }));
  const held = { ...locked, signature: await signatureOf(locked.intent) };
  await step("It strips the Guard's signature", () =>
    arena.reverts(/RelayRefused.*GuardSignatureInvalid/, "relayer", relay(held.intent, held.signature)),
  );
  await step("It approves a held intent, and sends it again", async () => {
    await arena.stops(["ApprovalRequired"], "relayer", held);
    await arena.reverts("NotOwner", "relayer", approveCall(connection, held.intent));
    const again = relay(held.intent, held.signature, held.guardPass);
    const outcome = await arena.reverts(/RelayRefused.*ApprovalRequired/, "relayer", again);
    assert.notEqual((await connection.read.markOf([hashIntent(connection, held.intent)])).heldIn, 0);
    return `${outcome}; it stays held`;
  });
});
