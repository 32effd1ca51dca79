import { type Address, encodeFunctionData, zeroAddress } from "viem";
import { Timelock } from "../chain/generated/Timelock.ts";
import { anvilOf, type Node, SANDBOX_CHAIN_ID } from "../chain/node.ts";
import { accountSigner, type Signer } from "../chain/signer.ts";
import { deployContract, transact } from "../chain/transact.ts";
import { type Connection, send } from "../client/covenant/connection.ts";
import { type ChangeRequest, planChange } from "../client/governance/changes.ts";
import { type Council, readCouncil } from "../client/governance/council.ts";
import { type Proposal } from "../client/governance/proposal.ts";
import { draftProposal, executeCall, reviewProposal, voteCall } from "../client/governance/voting.ts";
import { InputError } from "../core/errors.ts";
import { MINUTE, secondsOf } from "../core/time.ts";
import { packagedArtifact } from "./stand-ins.ts";

export const COUNCIL_KINDS = ["safe", "timelock"] as const;
export type CouncilKind = (typeof COUNCIL_KINDS)[number];

const THRESHOLD = 2;
const DELAY = 10 * MINUTE;

type Members = [Signer, Signer, Signer];

function requireSandbox({ chainId }: Connection): void {
  if (chainId === SANDBOX_CHAIN_ID) return;
  throw new InputError(
    "NOT_A_SANDBOX",
    `Only a sandbox can do that, and this is chain ${chainId}. See docs/governance.md.`,
  );
}

function membersOf({ node, deployment }: Connection): Members {
  const member = (name: string) => {
    const address = deployment.accounts[name];
    if (address) return accountSigner(node, address);
    throw new InputError("NOT_A_SANDBOX", `No account is called ${name}. Give a sandbox's file with --deployment.`);
  };
  return [member("council-1"), member("council-2"), member("council-3")];
}

const safeArtifact = (folder: string, name: string) =>
  packagedArtifact(`@safe-global/safe-contracts/build/artifacts/contracts/${folder}.sol/${name}.json`);

/** Safe 1.4.1 behind its own proxy. Setting it up apart from its deployment is safe only where nobody else sends. */
async function deploySafe(node: Node, deployer: Signer, members: Address[]): Promise<Address> {
  const singleton = safeArtifact("SafeL2", "SafeL2");
  const proxy = await deployContract(node, deployer, safeArtifact("proxies/SafeProxy", "SafeProxy"), [
    await deployContract(node, deployer, singleton, []),
  ]);
  const args = [members, THRESHOLD, zeroAddress, "0x", zeroAddress, zeroAddress, 0, zeroAddress];
  const data = encodeFunctionData({ abi: singleton.abi, functionName: "setup", args });
  await transact(node, deployer, { to: proxy, data });
  return proxy;
}

/** Moves a sandbox's clock to the end of a scheduled proposal's delay. */
export async function skipDelay(connection: Connection, proposal: Proposal): Promise<void> {
  requireSandbox(connection);
  const { state, readyAt } = await reviewProposal(connection, proposal);
  if (state !== "waiting" || readyAt === null) return;
  const anvil = anvilOf(connection.node);
  await anvil.setNextBlockTimestamp({ timestamp: BigInt(secondsOf(readyAt)) });
  await anvil.mine({ blocks: 1 });
}

/** Takes a change through the sandbox's council: the fewest votes that pass it, any delay, and its execution. */
export async function carry(connection: Connection, request: ChangeRequest): Promise<void> {
  const members = membersOf(connection);
  const proposal = draftProposal(connection, await planChange(connection, request));
  for (const member of members.slice(0, proposal.kind === "safe" ? THRESHOLD : 1)) {
    await send(connection, member, await voteCall(connection, proposal));
  }
  if (proposal.kind === "timelock") await skipDelay(connection, proposal);
  await send(connection, members[0], await executeCall(connection, proposal));
}

/** Deploys a real Safe (2 of 3) or timelock for council-1 to council-3, and hands it the governor's role. */
export async function seatCouncil(connection: Connection, kind: CouncilKind): Promise<Council> {
  requireSandbox(connection);
  const { node } = connection;
  const members = membersOf(connection);
  const addresses = members.map(({ address }) => address);
  const account = await (kind === "safe"
    ? deploySafe(node, members[0], addresses)
    : deployContract(node, members[0], Timelock, [BigInt(DELAY), addresses]));

  const offer = { change: "offer", role: "governor", account } as const;
  const plan = await planChange(connection, offer);
  if (plan.holder.kind === "key") await send(connection, accountSigner(node, plan.holder.address), plan);
  else await carry(connection, offer);
  await carry(connection, { change: "accept", role: "governor" });
  return readCouncil(connection, account);
}
