import { parseEther } from "viem";
import { expect, test } from "vitest";
import { chainTime } from "../../src/chain/node.ts";
import { buildPayment } from "../../src/client/intent/build.ts";
import { signAsGuard } from "../../src/client/intent/submit.ts";
import { MINUTE } from "../../src/core/time.ts";
import { moved } from "../../src/scenarios/story.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox({ locks: true });
const run = (line) => sandbox.cli([...line.split(" "), "--json"]);

test("a payment needs the Guard, then the owner, and a Guard's signature that is still fresh", async () => {
  const { result: intent, changes } = await moved(sandbox, async () => {
    expect((await run("pay vendor-01 5")).json.reasons).toEqual(["GuardSignatureInvalid", "ApprovalRequired"]);
    const held = await run("pay vendor-01 5 --with-guard");
    expect([held.status, held.json.reasons]).toEqual([4, ["ApprovalRequired"]]);
    await run(`approve ${held.json.intent} --yes`);
    await sandbox.warpTo((await chainTime(sandbox.connection.node)) + 16 * MINUTE);
    expect((await run(`submit ${held.json.intent}`)).json.reasons).toEqual(["GuardSignatureInvalid"]);
    return held.json.intent;
  });
  expect(changes).toEqual({});
  const paid = await moved(sandbox, () => run(`submit ${intent} --with-guard`));
  expect(paid.changes).toEqual({ "vault USDT": -parseEther("5"), "vendor-01 USDT": parseEther("5") });
});

test("the Guard signs for the rules in force, and not for the next", async () => {
  const { connection } = sandbox;
  const payment = await buildPayment(connection, sandbox.as("agent").address, {
    payouts: [{ payee: "vendor-01", usd: "5" }],
  });
  const sign = (mandateVersion) =>
    signAsGuard(connection, sandbox.as("guard"), { ...payment, header: { ...payment.header, mandateVersion } });
  expect(await sign(payment.header.mandateVersion)).toMatch(/^0x[\da-f]{138}$/);
  await expect(sign(payment.header.mandateVersion + 1)).rejects.toMatchObject({ code: "FUTURE_VERSION" });
});
