// Money in a tab may go to its payee or back to the Vault, and only `--full` sees where it went.
import { zeroAddress } from "viem";
import { describe, expect, it } from "vitest";
import { Puppet } from "../../src/chain/generated/Puppet.ts";
import { give } from "../support/audit/cases/moves.ts";
import { step } from "../support/audit/cases/positions.ts";
import * as f from "../support/audit/faults.ts";
import { agent, encode, guardian, owner, stranger, units, vendor } from "../support/audit/stage.ts";
import { concluded, exactly, gist, judged, recorded, UNSURE, verified, without } from "../support/audit/runs.ts";

const FULL = { full: true };

async function fund(s, amount, payee, tab = zeroAddress) {
  const payment = await s.payment(amount, agent, [payee]);
  return (await s.call(agent, "fundTab", { payment, tab }, "0x", "0x")).entry.tab;
}

/** The stand-in token takes no signatures, so for one transaction each tab's code is a puppet that makes its transfers. */
async function spend(s, ...transfers) {
  const tabs = [...new Set(transfers.map(([tab]) => tab))];
  const codes = await Promise.all(tabs.map((tab) => s.rpc("eth_getCode", tab, "latest")));
  for (const tab of tabs) await s.rpc("anvil_setCode", tab, Puppet.deployedBytecode);
  const calls = transfers.map(([target, to, amount, token = s.usdt]) => ({
    target,
    data: encode(Puppet, "run", [step(token, "transfer", to, amount)]),
  }));
  const sent = await s.send(stranger, s.puppet, encode(Puppet, "run", calls));
  for (const [index, tab] of tabs.entries()) await s.rpc("anvil_setCode", tab, codes[index]);
  return sent;
}

const story = recorded(async (s, capture) => {
  const [first, second] = [await fund(s, 50, vendor), await fund(s, 50, guardian)];
  await fund(s, 10, vendor, first);
  await s.declare(await give(s, s.vault));
  // A tab that was denied has the zero address, which is also where minted tokens come from.
  await fund(s, 500, vendor);
  await s.declare(await s.token(owner, s.usdt, "mint", stranger, 1n));
  const call = await spend(s, [first, vendor, units(1)], [second, guardian, units(1)]);
  await spend(s, [first, vendor, units(9)], [first, owner, units(1)]);
  await s.token(stranger, s.nvda, "transfer", first, 1n);
  await s.declare(await spend(s, [first, stranger, 1n, s.nvda], [second, stranger, 0n]));
  await s.call(agent, "closeTab", await fund(s, 3, vendor));
  await s.pay(1);
  const honest = await capture();
  const strays = [
    await spend(s, [first, vendor, units(9) - 1n], [first, owner, units(1)]),
    await spend(s, [first, vendor, units(20)], [second, vendor, units(1)]),
    await spend(s, [second, stranger, units(2)], [second, owner, 0n]),
  ];
  await s.call(agent, "closeTab", first);
  await s.mine(130);
  return { honest, call, second, strays, guilt: strays.map(({ hash }) => ["UNEXPLAINED_OUTFLOW", hash]) };
});

describe("tabs that pay their payees, a fee of a tenth and the Vault", () => {
  it("are clean, and what comes back is no gift", async () => {
    const { honest } = await story();
    const reports = [await verified(honest), await verified(honest, [], FULL), await judged(honest)];
    for (const report of reports) expect(gist(report)).toEqual(exactly());
    expect(reports[0].notes.map(({ kind }) => kind)).not.toContain("SURPLUS");
  });

  it("cost no request for a call's transaction", async () => {
    const { honest, call } = await story();
    const { network } = await verified(honest, [], FULL);
    expect(network.calls.filter(({ params }) => params[0] === call.hash)).toEqual([]);
  });
});

describe("tabs that pay someone else more than a tenth", () => {
  it("are a blind spot that only a Covenant with tabs is told of", async () => {
    const { base, honest, recording } = await story();
    const isBlind = ({ blindSpots }) => blindSpots.some((spot) => spot.includes("left a tab"));
    const reports = [await verified(recording), await verified(honest, [], FULL), await verified(base)];
    expect(reports.map(isBlind)).toEqual([true, false, false]);
    expect(gist(reports[0])).toEqual(exactly());
  });

  it.each([
    ["logs", []],
    ["no logs", [f.logsOff]],
  ])("are caught by --full with %s, once for each transfer of value", async (_, faults) => {
    const { recording, guilt, second } = await story();
    const report = await verified(recording, faults, FULL);
    expect(gist(report)).toEqual(exactly(guilt));
    expect(report.findings.at(-1).message).toBe(
      `2 USDT left the tab ${second} for ${stranger}, which is neither its payee nor the Vault.`,
    );
  });

  it("leave --full incomplete if those transactions cannot be had", async () => {
    const { recording, strays } = await story();
    const [, , lost] = without(...strays);
    expect(concluded(await verified(recording, [lost], FULL))).toEqual(UNSURE);
  });
});
