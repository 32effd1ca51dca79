// Reads the state at a run's block, all at once: a pruned node keeps it for about a minute.
import { type Address, erc20Abi, zeroAddress } from "viem";
import { Covenant } from "../../chain/generated/Covenant.ts";
import { Vault } from "../../chain/generated/Vault.ts";
import { InputError } from "../../core/errors.ts";
import type { Evidence, Reading } from "./evidence.ts";
import type { LiveSource } from "../options.ts";
import type { ReportDraft } from "../report/report.ts";
import { view } from "./rpc/calls.ts";
import type { Endpoint } from "../../chain/rpc/endpoint.ts";
import type { Reader } from "./rpc/reader.ts";
import type { Header } from "./rpc/shapes.ts";
import { chooseBlock } from "./tips.ts";

export interface Pinned extends Pick<Evidence, "covenant" | "vault" | "createdIn" | "pin" | "head"> {
  reading: Reading;
  finalBlock: number;
}

export async function readMoney(
  reader: Reader,
  at: Pick<Header, "number" | "timestamp">,
  vault: Address,
  wallet: Address,
  tokens: readonly Address[],
) {
  const { pool } = reader;
  const block = at.number;
  const ofWallet = <T>(read: () => Promise<T>) => (wallet === zeroAddress ? undefined : read());
  const fundsOf = async (token: Address) => {
    const [inVault, inWallet] = await Promise.all([
      pool.agreed(view(block, vault, Vault.abi, "fundsOf", token)),
      ofWallet(() => pool.agreed(view(block, token, erc20Abi, "balanceOf", wallet))),
    ]);
    return { token, vault: inVault, wallet: inWallet };
  };
  const [funds, nonce, code] = await Promise.all([
    Promise.all(tokens.map(fundsOf)),
    ofWallet(() => reader.nonce(wallet, block)),
    ofWallet(() => reader.code(wallet, block)),
  ]);
  const walletHasCode = code === undefined ? undefined : code !== "0x";
  return { block, time: at.timestamp, wallet, walletHasCode, nonces: { [wallet]: nonce }, funds };
}

/** Throws if every endpoint says that the address is no Covenant, even in its newest block. */
async function requireCovenant({ pool }: Reader, covenant: Address): Promise<void> {
  const question = view(0, covenant, Covenant.abi, "status");
  const ask = ({ head }: Endpoint) => view(head, covenant, Covenant.abi, "status").params;
  const replies = await Promise.all(pool.endpoints.map((one) => one.ask(question.method, ask(one), true)));
  const denies = replies.map((reply) => ("result" in reply ? reply.result === "0x" : reply.fault === "reverted"));
  if (denies.every(Boolean)) {
    throw new InputError(
      "NO_COVENANT",
      `There is no Covenant at ${covenant}. Check the chain, and that the address is not the Vault's or the wallet's.`,
    );
  }
}

/** Leaves a gap in the draft if it cannot. */
export async function pinState(
  reader: Reader,
  source: LiveSource,
  draft: ReportDraft,
  latest = false,
): Promise<Pinned | number> {
  const { header, finalBlock = 0 } = (await chooseBlock(reader, source, draft, latest)) ?? {};
  if (!header) {
    draft.gap("head", 0, 0, "No block was read, since the newest one could not be established.");
    return 0;
  }
  const [{ pool }, { covenant }, block] = [reader, source, header.number];
  const [status, vault, createdIn] = await Promise.all([
    pool.agreed(view(block, covenant, Covenant.abi, "status")),
    pool.agreed(view(block, covenant, Covenant.abi, "vault")),
    pool.agreed(view(block, covenant, Covenant.abi, "createdIn")),
  ]);
  if (!status || !vault || createdIn === undefined) {
    await requireCovenant(reader, covenant);
    draft.gap(
      "state",
      0,
      block,
      `The Covenant could not be read at block ${block}, the newest${latest ? "" : " that is final"}.`,
    );
    return block;
  }
  return {
    covenant,
    vault,
    createdIn: Number(createdIn),
    pin: { block, hash: header.hash, time: header.timestamp },
    head: status.head,
    finalBlock,
    reading: await readMoney(reader, header, vault, status.roles.wallet, status.tokens),
  };
}
