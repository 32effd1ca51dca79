import { erc20Abi } from "viem";
import { expect } from "vitest";
import { readRecord, verify } from "../../src/audit/index.ts";
import { findCommit } from "../../src/client/wallet/commits.ts";
import { trade } from "../../src/client/intent/send.ts";

export const BUY = { side: "buy", token: "NVDAB", usd: "25" };
export const BUY_WORDS = ["trade", "buy", "NVDAB", "25", "--wallet", "--json"];

export const held = ({ connection, deployment }, symbol) =>
  connection.node.readContract({
    address: deployment.tokens[symbol],
    abi: erc20Abi,
    functionName: "balanceOf",
    args: [deployment.accounts.wallet],
  });

export async function commitToBuy(world) {
  await trade(world.connection, world.as("wallet"), { ...BUY, fromWallet: true });
  return findCommit(world.connection, world.deployment.accounts.wallet);
}

/** The kinds of the record's entries from the first commit on. */
export async function sinceCommit({ deployment }) {
  const kinds = (await readRecord(deployment)).entries.map(({ kind }) => kind);
  return kinds.slice(kinds.indexOf("Trade"));
}

export async function expectSpentAndClean(world, dollars) {
  expect(await held(world, "USDT")).toBe(BigInt(10_000 - dollars) * 10n ** 18n);
  expect(await verify(world.deployment)).toMatchObject({ verdict: "CLEAN", findings: [], gaps: [] });
}
