// The Covenant as a whole. What needs the contracts' bytecode is loaded when it is called.
import { type Address, type Hex, type LocalAccount, parseGwei } from "viem";
import { rethrowExplained } from "../../chain/failures.ts";
import { becomesFinal } from "../../chain/finality.ts";
import { optionsOf, type Signer } from "../../chain/signer.ts";
import { supports } from "../../core/features.ts";
import { InputError, RefusedError } from "../../core/errors.ts";
import { memoryJournal } from "../../chain/journal.ts";
import type { SendOptions } from "../intent/once.ts";
import { listUnfinished, type Unfinished } from "../intent/unfinished.ts";
import { atOneBlock, type Connection, connect as openConnection, covenantCall } from "./connection.ts";
import type { Deployed, DeployPlan, DeployRequest } from "./deploy.ts";
import { keepConnected as keepOneConnection } from "./kept.ts";
import { type Plan, type Sent, sendPlan, sentBy } from "./plan.ts";
import { readState } from "./state.ts";
import { readStatus } from "./status.ts";
import type { Upgrade, UpgradeOptions, UpgradePlan } from "./upgrade/index.ts";

export type { Carried } from "./upgrade/carry.ts";
export type { Money } from "./upgrade/steps.ts";
export type { Deployed, DeployPlan, Unfinished, Upgrade, UpgradeOptions, UpgradePlan };

/**
 * Checks that the endpoints serve the right chain and that the address holds a Covenant. Every other call takes the result.
 *
 * @example
 * const { contractVersion } = await Covenant.connect({ covenant: covenant.covenant, rpc: [url] });
 * contractVersion; // => 2
 */
export const connect = openConnection;

/**
 * For a service: gives the same connection at every call, and a new one once the target has changed. A connection that
 * is kept knows which endpoints are in trouble and which views to ask for, and so takes far fewer requests.
 *
 * @example
 * const connected = Covenant.keepConnected(() => ({ covenant: covenant.covenant, rpc: [url] }));
 * (await connected()) === (await connected()); // => true
 */
export const keepConnected = keepOneConnection;

/**
 * Limits, budgets, conditions, names, balances, grants and holds, as plain JSON.
 *
 * @example
 * const { limits } = await Covenant.status(covenant);
 * limits.perActionUsd; // => "100"
 */
export const status = readStatus;

/**
 * The rules, roles and balances in the contract's own units.
 *
 * @example
 * const { roles } = await Covenant.state(covenant);
 * roles.owner; // => owner.address
 */
export const state = readState;

/**
 * Sends any noun's plan, in order. A transaction that would revert is not sent, and throws with the reason.
 *
 * @example
 * const plan = await Vault.planWithdraw(covenant, { amount: "5" });
 * const { txs } = await Covenant.send(covenant, owner, plan);
 * txs.length; // => 1
 */
export const send = sendPlan;

/**
 * The requests in a journal that were sent and whose outcome nobody has been told. Asking for one again finishes it.
 *
 * @example
 * await Covenant.unfinished(covenant, { journal }); // => []
 */
export const unfinished = listUnfinished;

export interface FreezePlan extends Plan {
  /** Afterwards. */
  frozen: boolean;
}

/**
 * What `freeze` would send from `by`: nothing, if that key's freeze stands already.
 *
 * @example
 * const { transactions } = await Covenant.planFreeze(covenant, owner.address);
 * transactions.length; // => 1
 */
export async function planFreeze(connection: Connection, by: Address): Promise<FreezePlan> {
  const [{ roles, terms }, details] = await Promise.all([
    connection.read.status(),
    supports(connection, "approvers") ? connection.read.mandateDetails() : undefined,
  ]);
  const isOwners = by === roles.owner || details?.approvers.accounts.includes(by);
  const hasFrozen = isOwners ? terms.frozenByOwner : by === roles.guardian && terms.frozenByGuardian;
  const role = !isOwners && by === roles.guardian ? "guardian" : "owner";
  return { frozen: true, transactions: hasFrozen ? [] : sentBy(role, covenantCall(connection, "freeze", [])) };
}

/**
 * Stops every agent at once, as the owner, an approver or the guardian. Withdrawals still work.
 *
 * @example
 * await Covenant.freeze(covenant, guardian);
 * (await Covenant.status(covenant)).frozenBy; // => ["guardian"]
 */
export async function freeze(
  connection: Connection,
  signer: Signer,
  options: SendOptions = {},
): Promise<Sent<FreezePlan>> {
  const plan = await planFreeze(connection, signer.address);
  // An earlier run's freeze may land first.
  const sent = await sendPlan(connection, signer, plan, options).catch((error: unknown): Sent<FreezePlan> => {
    if (error instanceof RefusedError && error.code === "NOTHING_TO_DO") return { frozen: true, txs: [] };
    throw error;
  });
  if (sent.tx || optionsOf(signer, options).wait !== "final") return sent;
  const hasLasted = await freezeLasts(connection, signer.address).catch(rethrowExplained);
  return hasLasted ? { ...sent, final: true } : freeze(connection, signer, options);
}

/** Waits until the record as it stands is final, and says whether that key's freeze is part of it. */
async function freezeLasts(connection: Connection, by: Address): Promise<boolean> {
  const [{ transactions }, { head }] = await atOneBlock(connection, (at) =>
    Promise.all([planFreeze(at, by), at.read.status()]),
  );
  const { node } = connection;
  const block = await node.getBlock({ blockNumber: BigInt(head.lastBlock) });
  if (transactions.length > 0 || !(await becomesFinal(node, block))) return false;
  return (await planFreeze(connection, by)).transactions.length === 0;
}

export interface UnfreezePlan extends FreezePlan {
  /** Whose freeze the sender cannot lift. */
  stands: "owner" | "guardian" | null;
}

/**
 * What `unfreeze` would send from `by`, which may be a way to find the address of the role whose turn it is.
 *
 * @example
 * await Covenant.freeze(covenant, guardian);
 * const { transactions } = await Covenant.planUnfreeze(covenant, owner.address);
 * transactions[0].role; // => "governor"
 */
export async function planUnfreeze(
  connection: Connection,
  by: Address | ((role: "owner" | "governor") => Promise<Address>),
): Promise<UnfreezePlan> {
  const { roles, terms } = await connection.read.status();
  if (!terms.frozenByOwner && !terms.frozenByGuardian) return { frozen: false, stands: null, transactions: [] };
  const role = terms.frozenByOwner ? "owner" : "governor";
  const sender = typeof by === "function" ? await by(role) : by;
  const stands =
    (terms.frozenByOwner && sender !== roles.owner && "owner") ||
    (terms.frozenByGuardian && sender !== roles.governor && "guardian") ||
    null;
  return { frozen: stands !== null, stands, transactions: sentBy(role, covenantCall(connection, "unfreeze", [])) };
}

/**
 * Lifts the owner's freeze as the owner, and the guardian's as the governor.
 *
 * @example
 * await Covenant.freeze(covenant, owner);
 * await Covenant.unfreeze(covenant, owner);
 * (await Covenant.status(covenant)).frozen; // => false
 */
export const unfreeze = async (
  connection: Connection,
  signer: Signer,
  options: SendOptions = {},
): Promise<Sent<UnfreezePlan>> => sendPlan(connection, signer, await planUnfreeze(connection, signer.address), options);

export interface Acknowledgement {
  /** The finding's id from the audit, which is its transaction's hash. */
  finding: Hex;
  /** It is public. */
  note?: string;
}

/**
 * What `acknowledge` would send.
 *
 * @example
 * Covenant.planAcknowledge(covenant, { finding }).transactions[0].role; // => "owner"
 */
export const planAcknowledge = (
  connection: Connection,
  { finding, note = "" }: Acknowledgement,
): Plan & { finding: Hex } => ({
  finding,
  transactions: sentBy("owner", covenantCall(connection, "acknowledge", [finding, note])),
});

/**
 * Puts on record that the owner has seen a finding of the audit. The finding and the verdict stand.
 *
 * @example
 * const { txs } = await Covenant.acknowledge(covenant, owner, { finding, note: "The key is replaced." });
 * txs.length; // => 1
 */
export const acknowledge = (
  connection: Connection,
  owner: Signer,
  acknowledgement: Acknowledgement,
  options: SendOptions = {},
): Promise<Sent<Plan & { finding: Hex }>> =>
  sendPlan(connection, owner, planAcknowledge(connection, acknowledgement), options);

/** By default the owner deploys, with the chain's known tokens, at no more than 5 gwei. */
export type NewCovenant = Pick<DeployRequest, "rpc" | "owner"> & Partial<DeployRequest>;

/**
 * Checks the chain and its tokens, and prices a deployment. It sends nothing.
 *
 * @example
 * const plan = await Covenant.planDeploy({ rpc: [url], owner: account.address, stablecoins: { USDT } });
 * plan.cost < plan.balance; // => true
 */
export async function planDeploy(request: NewCovenant): Promise<DeployPlan> {
  const { planDeployment } = await import("./deploy.ts");
  const { owner, deployer = owner, stablecoins = {}, stocks = {}, gasMoney = [] } = request;
  const { maxGasPrice = parseGwei("5") } = request;
  return planDeployment({ ...request, deployer, stablecoins, stocks, gasMoney, maxGasPrice });
}

export interface DeployOptions extends SendOptions {
  /** Abandons the deployment that this key left unfinished. */
  restart?: boolean;
  onMined?: (count: number, hash: Hex) => void;
  /** Keeps the result. Until it has returned, the journal remembers the deployment. */
  save?: (deployed: Deployed) => void | Promise<void>;
}

const deployments = memoryJournal();

/**
 * Deploys a Covenant, its Vault and, given an `updater`, an Oracle. Called again with the same journal, it goes on from
 * where it stopped. The deployer may be a wallet's signer, or a function that is called just before the first transaction.
 *
 * @example
 * const { deployment } = await Covenant.deploy(account, { rpc: [url], owner: account.address, stablecoins: { USDT } });
 * (await Covenant.status(await Covenant.connect(deployment))).roles.owner; // => account.address
 */
export async function deploy(
  deployer: LocalAccount | Signer | ((run: { resumed: boolean }) => Promise<LocalAccount>),
  request: NewCovenant | DeployPlan,
  { journal = deployments, restart, onMined, save, wait, signal, onDelay }: DeployOptions = {},
): Promise<Deployed> {
  const { carryOutDeployment, checkBalance } = await import("./deploy.ts");
  const known = typeof deployer === "function" ? undefined : deployer.address;
  const plan = "quotes" in request ? request : await planDeploy({ deployer: known, ...request });
  return journal.open(`${plan.chainId} ${plan.deployer}`, "deploy", async (notes) => {
    const resumed = !restart && notes.read() !== undefined;
    if (!resumed) checkBalance(plan);
    const account = typeof deployer === "function" ? await deployer({ resumed }) : deployer;
    if (account.address.toLowerCase() !== plan.deployer.toLowerCase()) {
      throw new InputError("NO_KEY", `The plan is for ${plan.deployer} to send, not ${account.address}. Use its key.`);
    }
    if (!resumed) notes.clear();
    const deployed = await carryOutDeployment(plan, account, { notes, onMined, wait, signal, onDelay });
    await save?.(deployed);
    notes.clear();
    return deployed;
  });
}

/**
 * What `upgrade` would carry over as things stand, and what it would not. It sends nothing.
 *
 * @example
 * const { from } = await Covenant.planUpgrade(old, { journal });
 * from; // => old.covenant
 */
export const planUpgrade = async (old: Connection, options: UpgradeOptions): Promise<UpgradePlan> =>
  (await import("./upgrade/index.ts")).planUpgrade(old, options);

/**
 * Carries a version 1 Covenant's rules, grants, spending and money over to a new one. Whatever stops it, call it again
 * with the same journal. A signer that is not the owner only pays for the creation, and gets the owner's calls back.
 *
 * @example
 * const { deployment } = await Covenant.upgrade(old, owner, { journal });
 * (await Covenant.connect(deployment)).contractVersion; // => 2
 */
export const upgrade = async (old: Connection, signer: Signer, options: UpgradeOptions): Promise<Upgrade> =>
  (await import("./upgrade/index.ts")).upgrade(old, signer, options);
