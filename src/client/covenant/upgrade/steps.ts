// The transactions of an upgrade. Each step says what is still to be sent, so none is sent twice.
import { type Address, erc20Abi, formatUnits, zeroAddress } from "viem";
import { missingShared, requireDeployer } from "../../../chain/deploy/shared.ts";
import { explainFailure } from "../../../chain/failures.ts";
import { Vault } from "../../../chain/generated/Vault.ts";
import type { Node } from "../../../chain/node.ts";
import { sendAtNonce } from "../../../chain/sent.ts";
import type { Call, Signer } from "../../../chain/signer.ts";
import { callOf } from "../../../chain/transact.ts";
import { RefusedError, UnavailableError } from "../../../core/errors.ts";
import { TOKEN_KINDS } from "../../../core/terms.ts";
import { type Connection, covenantCall } from "../connection.ts";
import { readSymbol } from "../state.ts";
import { fundsIn } from "./estate.ts";

export const ATTEMPTS = 4;

export interface DescribedCall extends Required<Call> {
  description: string;
}

/** Gives the call that would complete it, or nothing once it is complete. */
export type Step = () => Promise<DescribedCall | undefined>;

export const keptFailing = (what: string): UnavailableError =>
  new UnavailableError("NOT_MINED", `${what} was tried ${ATTEMPTS} times and is not done. Run the same command again.`);

/** Each call takes the first nonce that is not mined, so of it and one that a dead process left waiting, only one lands. */
export async function complete(node: Node, signer: Signer, step: Step): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    const nonce = await node.getTransactionCount({ address: signer.address });
    const call = await step();
    if (!call) return;
    if (attempt === ATTEMPTS) throw keptFailing(`"${call.description}"`);
    await sendAtNonce(node, signer, { to: call.to, data: call.data }, nonce).catch(async (error: unknown) => {
      if (!(error instanceof RefusedError) || (await step())) throw error;
    });
  }
}

export async function share(node: Node, signer: Signer): Promise<void> {
  await requireDeployer(node, signer);
  for (const { name, address, call } of await missingShared(node)) {
    const described = { ...call, description: `Deploy ${name}` };
    await complete(node, signer, async () => ((await node.getCode({ address })) ? undefined : described));
  }
}

export const freezing =
  (old: Connection): Step =>
  async () =>
    (await old.read.status()).terms.frozenByOwner
      ? undefined
      : { description: "Freeze the old Covenant", ...covenantCall(old, "freeze", []) };

/** Otherwise the old one's audit would take each swap under the new one for a bypass. */
export const releasing =
  (old: Connection): Step =>
  async () => {
    const { wallet, nextWallet } = (await old.read.status()).roles;
    if (wallet === zeroAddress && nextWallet === zeroAddress) return undefined;
    return {
      description: "Release the wallet from the old Covenant",
      ...covenantCall(old, "enrolWallet", [zeroAddress]),
    };
  };

export const moving =
  (old: Connection, to: Address, { address, token }: Money): Step =>
  async () => {
    const { balance } = await fundsIn(old, address);
    if (balance === 0n) return undefined;
    const call = callOf(old.deployment.vault, Vault.abi, "withdraw", [address, to, balance]);
    return { description: `Move the ${token} to the new Vault`, ...call };
  };

/** Money that is not on the Vault's books could be taken by its issuer without a deficit. */
export const booking =
  (successor: Connection, { address, token }: Money): Step =>
  async () => {
    const [{ listed }, { balance, book }] = await Promise.all([
      successor.read.tokenOf([address]),
      fundsIn(successor, address),
    ]);
    if (!listed || balance <= book) return undefined;
    return { description: `Book the ${token}`, ...covenantCall(successor, "checkSolvency", [address]) };
  };

export interface Money {
  token: string;
  address: Address;
  amount: string;
}

/** Until a stock has moved, the new Covenant does not count it towards its position, so there must be nothing to buy with. */
export async function stablecoinsLast({ read }: Connection, money: readonly Money[]): Promise<Money[]> {
  const tokens = await Promise.all(money.map(({ address }) => read.tokenOf([address])));
  const stablecoins = money.filter((_, index) => tokens[index]?.kind === TOKEN_KINDS.indexOf("stablecoin"));
  return [...money.filter((held) => !stablecoins.includes(held)), ...stablecoins];
}

/** What a Vault holds of the tokens that were ever classified or that the deployment file names. */
export async function moneyIn(connection: Connection): Promise<Money[]> {
  const { node, read, deployment } = connection;
  const known = new Set([...(await read.status()).tokens, ...Object.values(deployment.tokens)]);
  const held = async (address: Address): Promise<Money[]> => {
    const { balance } = await fundsIn(connection, address);
    if (balance === 0n) return [];
    const decimals = await node.readContract({ address, abi: erc20Abi, functionName: "decimals" });
    return [{ token: await readSymbol(connection, address), address, amount: formatUnits(balance, decimals) }];
  };
  // A token too broken to report a balance cannot be withdrawn either.
  const unlessBroken = (error: unknown): Money[] => {
    const failure = explainFailure(error);
    if (failure instanceof RefusedError) return [];
    throw failure;
  };
  return (await Promise.all([...known].map((address) => held(address).catch(unlessBroken)))).flat();
}
