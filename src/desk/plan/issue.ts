import { concat, type Hex, keccak256, stringToHex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { rethrowExplained } from "../../chain/failures.ts";
import { accountSigner, type Signer } from "../../chain/signer.ts";
import { sendCoin, transact } from "../../chain/transact.ts";
import { type Connection, covenantCall } from "../../client/covenant/connection.ts";
import { entriesOf } from "../../client/record/entries.ts";
import { readGrants } from "../../client/grant/grants.ts";
import { compareAddresses } from "../../core/address.ts";
import { parseUsd, sum } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import { RIGHTS } from "../../core/terms.ts";
import type { DeskChain } from "../chain.ts";
import { boundsUnder, type Plan, requireSound } from "./plan.ts";
import type { PlanNode } from "./tree.ts";

export type Issued = { node: PlanNode; grant: number; key: Signer };

/** Above what `issueGrant` takes with the client's margin. */
const gasToIssue = ({ payees }: PlanNode): bigint => 400_000n + 70_000n * BigInt(payees.length);
/** Room for the gas price to rise between funding a key and its last delegation. */
const PRICE_MARGIN = 3n;

/** A node that delegates sends its own transactions. Leaves only sign, and get nothing. */
async function fund({ node }: Connection, funder: Signer, key: Signer, children: PlanNode[]): Promise<void> {
  const [price, balance] = await Promise.all([node.getGasPrice(), node.getBalance({ address: key.address })]).catch(
    rethrowExplained,
  );
  const value = sum(children.map(gasToIssue)) * price * PRICE_MARGIN - balance;
  if (value <= 0n) return;
  await sendCoin(node, funder, key.address, value);
}

/**
 * Checks a plan's bounds against the chain, then issues each grant from its parent's key. Keys follow from `seed`, so
 * calling it again after a crash issues only what is missing.
 */
export async function issuePlan(ledger: DeskChain, plan: Plan, agent: Signer, seed: Hex): Promise<Issued[]> {
  const { connection } = ledger;
  if (plan.chainId !== connection.chainId || plan.covenant !== connection.covenant) {
    throw new InputError(
      "WRONG_DEPLOYMENT",
      `The plan is for ${plan.covenant} on chain ${plan.chainId}. Name that deployment.`,
    );
  }
  const onChain = await boundsUnder(connection, plan.parent, await ledger.terms());
  requireSound(plan.root, {
    ...onChain,
    ceilingUsd: parseUsd(plan.ceilingUsd),
    floorUsd: parseUsd(plan.floorUsd),
    fanOut: plan.fanOut,
  });
  const existing = new Map(
    (await readGrants(connection)).reverse().map(({ parent, key, id }) => [`${parent} ${key}`, id]),
  );

  async function delegate(node: PlanNode, key: Signer, parent: Omit<Issued, "node">): Promise<number> {
    const terms = {
      key: key.address,
      budget: parseUsd(node.budgetUsd),
      perAction: parseUsd(node.perActionUsd),
      expiry: node.expiry,
      rights: node.rights.reduce((bits, right) => bits | RIGHTS[right], 0),
      payees: node.payees.toSorted(compareAddresses),
      tokens: [plan.token],
    };
    const { logs } = await transact(
      connection.node,
      parent.key,
      covenantCall(connection, "issueGrant", [parent.grant, terms]),
    );
    return entriesOf(connection, logs).find((entry) => entry.kind === "GrantIssued")!.id;
  }

  const all: Issued[] = [];
  async function issue(nodes: PlanNode[], parent: Omit<Issued, "node">): Promise<void> {
    const keyed = nodes.map((node) => {
      const key = accountSigner(
        connection.node,
        privateKeyToAccount(keccak256(concat([seed, stringToHex(`${plan.id} ${node.id}`)]))),
      );
      return { node, key, grant: existing.get(`${parent.grant} ${key.address}`) };
    });
    const missing = keyed.flatMap(({ node, grant }) => (grant === undefined ? node : []));
    if (parent.key !== agent && missing.length > 0) await fund(connection, agent, parent.key, missing);
    for (const { node, key, grant } of keyed) {
      const issued = { node, key, grant: grant ?? (await delegate(node, key, parent)) };
      all.push(issued);
      await issue(node.children, issued);
    }
  }
  await issue([plan.root], { grant: plan.parent, key: agent });
  return all;
}
