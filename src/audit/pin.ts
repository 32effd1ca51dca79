// Chooses the block that a run is about, and reads the state there at once: a pruned node keeps it for about a minute.
import { type Address, erc20Abi, zeroAddress } from "viem";
import { Covenant } from "../chain/generated/Covenant.ts";
import { Vault } from "../chain/generated/Vault.ts";
import { SANDBOX_CHAIN_ID } from "../chain/node.ts";
import { InputError } from "../core/errors.ts";
import type { Evidence, Reading } from "./evidence.ts";
import type { LiveSource } from "./options.ts";
import type { Sheet } from "./report.ts";
import { view } from "./rpc/calls.ts";
import type { Endpoint } from "./rpc/endpoint.ts";
import type { Pool } from "./rpc/pool.ts";
import { headerOf, type Reader } from "./rpc/reader.ts";
import { type Header, headerSchema, int } from "./rpc/shapes.ts";

/** Left to itself anvil calls the block this far back "finalized", although it never reorganises. */
const ANVIL_LAG = 64;

export interface Pinned extends Pick<Evidence, "covenant" | "vault" | "createdIn" | "pin" | "head"> {
  reading: Reading;
}

interface Tip {
  endpoint: Endpoint;
  chainId?: number;
  latest?: number;
  finalized?: number;
}

/** A second try after a timeout would hold up every other endpoint, so it is made only if `waits`. */
async function tipOf(pool: Pool, endpoint: Endpoint, waits: boolean): Promise<Tip> {
  const ask = async (method: string, params: unknown[], read: (result: unknown) => number) => {
    const question = { method, params, read };
    const { value, fault } = pool.answerOf(endpoint, question, await endpoint.ask(method, params, waits));
    return !fault || fault === "timeout" ? value : (await pool.answers(question, [endpoint]))[0]?.value;
  };
  const numberOf = (tag: string) => ask("eth_getBlockByNumber", [tag, false], (raw) => headerSchema.parse(raw).number);
  const [chainId, latest, finalized] = await Promise.all([
    ask("eth_chainId", [], (result) => int.parse(result)),
    numberOf("latest"),
    numberOf("finalized"),
  ]);
  const isPlainAnvil = chainId === SANDBOX_CHAIN_ID && finalized === Math.max((latest ?? 0) - ANVIL_LAG, 0);
  return { endpoint, chainId, latest: latest ?? finalized, finalized: isPlainAnvil ? latest : finalized };
}

function requireOneChain(tips: Tip[], wanted = tips.find(({ chainId }) => chainId)?.chainId): void {
  const stray = tips.find(({ chainId = wanted }) => chainId !== wanted);
  if (!stray) return;
  throw new InputError(
    "WRONG_CHAIN",
    `${stray.endpoint.name} serves chain ${stray.chainId}, not chain ${wanted}. Name an endpoint of chain ${wanted} with --rpc.`,
  );
}

/** Whether an endpoint fails to show that the blocks which it does not call final are those that the `leader` does. */
async function isAstray(pool: Pool, { endpoint, finalized = -1 }: Tip, leader: Tip): Promise<boolean> {
  const block = Math.min(endpoint.head, leader.finalized ?? -1);
  if (block <= finalized) return false;
  const hashFrom = async (one: Endpoint) => (await pool.answers(headerOf(block), [one]))[0]?.value?.hash;
  const [own, final] = await Promise.all([hashFrom(endpoint), hashFrom(leader.endpoint)]);
  return final !== undefined && own !== final;
}

/** The tips of the endpoints that are fit to use. The pool is left with only those. */
async function fitTips(pool: Pool, source: LiveSource, sheet: Sheet): Promise<Tip[]> {
  const tipsOf = (waits: boolean) => Promise.all(pool.endpoints.map((endpoint) => tipOf(pool, endpoint, waits)));
  const quick = await tipsOf(false);
  const tips = quick.some(({ latest }) => latest !== undefined) ? quick : await tipsOf(true);
  requireOneChain(tips, source.chainId);
  for (const { endpoint, latest = -1 } of tips) endpoint.head = latest;

  const leader = tips.reduce((best, tip) => ((tip.finalized ?? -1) > (best.finalized ?? -1) ? tip : best));
  const astray = await Promise.all(tips.map((tip) => isAstray(pool, tip, leader)));
  const fit = tips.filter(({ endpoint: { name, head } }, index) => {
    if (head >= 0 && !astray[index]) return true;
    sheet.note(
      "ENDPOINT",
      `${name} ${head < 0 ? "gave no newest block" : "may be on an abandoned branch"}, and went unused.`,
    );
    return false;
  });
  pool.endpoints = fit.map(({ endpoint }) => endpoint);
  return fit;
}

/** The newest finalized block. An endpoint that lags must not hide what another has seen, and is used for the rest. */
async function chooseBlock(reader: Reader, source: LiveSource, sheet: Sheet): Promise<Header | undefined> {
  const { pool } = reader;
  const finalized = (await fitTips(pool, source, sheet)).flatMap((tip) => tip.finalized ?? []);
  const blocks = [...new Set(finalized.length > 0 ? finalized : pool.endpoints.map(({ head }) => head))];
  // Each is asked of every endpoint that has it, which shows whether they are all on one branch.
  const [header] = await Promise.all(blocks.toSorted((a, b) => b - a).map((block) => reader.header(block)));
  if (!header || pool.disputes.size > 0) return undefined;
  const [first, second] = pool.endpoints.filter(({ head }) => head >= header.number);
  if (!second && pool.endpoints.length > 1) {
    sheet.note("TRUST", `Only ${first?.name} had block ${header.number}, so the balances there rest on its word.`);
  }
  if (finalized.length === 0) sheet.note("NOT_FINAL", `No endpoint says that block ${header.number} is final.`);
  return header;
}

async function readMoney(reader: Reader, at: Header, vault: Address, wallet: Address, tokens: readonly Address[]) {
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
    throw new InputError("NO_COVENANT", `There is no Covenant at ${covenant}. Check the address and the chain.`);
  }
}

/** Leaves a gap on the sheet if it cannot. */
export async function pinState(reader: Reader, source: LiveSource, sheet: Sheet): Promise<Pinned | number> {
  const header = await chooseBlock(reader, source, sheet);
  if (!header) {
    sheet.gap("head", 0, 0, "No block was read, since the endpoints agree on no newest one.");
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
    sheet.gap("state", 0, block, `The Covenant could not be read at block ${block}, the newest that is final.`);
    return block;
  }
  return {
    covenant,
    vault,
    createdIn: Number(createdIn),
    pin: { block, hash: header.hash, time: header.timestamp },
    head: status.head,
    reading: await readMoney(reader, header, vault, status.roles.wallet, status.tokens),
  };
}
