// What a noun would send, and the one way in which it is sent.
import { getAbiItem, type Hex, toFunctionSelector } from "viem";
import { Covenant } from "../../chain/generated/Covenant.ts";
import { type Job, type Mined, seeThrough } from "../../chain/sender/index.ts";
import type { Call, Signer } from "../../chain/signer.ts";
import { once, type SendOptions } from "../intent/once.ts";
import { type Connection, isFreeze } from "./connection.ts";

/** A transaction, and who usually signs it: "owner", "governor", "wallet" and so on. */
export interface RoleCall extends Required<Call> {
  role: string;
}

/** Nothing has been signed. Show it, hand it to a wallet or a council, or pass it to `Covenant.send`. */
export interface Plan {
  /** In the order to send them. There are none where nothing would change. */
  transactions: RoleCall[];
}

/** One signer for every transaction, or a way to find each role's. */
export type Signers = Signer | ((role: string) => Signer | Promise<Signer>);

/** What a plan said, with the hashes of its transactions in their place. `tx` is the last. */
export type Sent<Planned extends Plan = Plan> = Omit<Planned, "transactions"> & {
  tx?: Hex;
  txs: Hex[];
  /** Whether no reorganisation can undo them. Absent where nothing was sent. */
  final?: boolean;
  /** An earlier run of the same request sent them. Nothing was sent twice. */
  resumed?: true;
};

export const sentBy = (role: string, ...calls: Required<Call>[]): RoleCall[] =>
  calls.map((call) => ({ role, ...call }));

export function sentAs<Planned extends Plan>({ transactions: _sent, ...said }: Planned, mined: Mined[]): Sent<Planned> {
  const txs = mined.map(({ receipt }) => receipt.transactionHash);
  return {
    ...said,
    tx: txs.at(-1),
    txs,
    ...(mined.length > 0 && { final: mined.every(({ isFinal }) => isFinal) }),
    ...(mined.some(({ isResumed }) => isResumed) && { resumed: true }),
  };
}

const ISSUING = (["issueGrant", "issueGrantWithBudgets"] as const).map((name) =>
  toFunctionSelector(getAbiItem({ abi: Covenant.abi, name })),
);

/** It says how things are to stand, so it is harmless twice, and an earlier run's may have been overruled since. */
const isSetting = ({ covenant }: Connection, { to, data }: RoleCall): boolean =>
  to === covenant && !ISSUING.some((selector) => data.startsWith(selector));

/** Every key is found before anything is sent. A plan that would do harm twice is sent once, however often it is begun. */
export async function sendPlan<Planned extends Plan>(
  connection: Connection,
  signers: Signers,
  plan: Planned,
  options: SendOptions = {},
): Promise<Sent<Planned>> {
  const signed = await Promise.all(
    plan.transactions.map(async ({ role, to, data }) => ({
      call: { to, data },
      signer: typeof signers === "function" ? await signers(role) : signers,
    })),
  );
  const sendAll = async (send: (signer: Signer, job: Job) => Promise<Mined>) => {
    const mined: Mined[] = [];
    for (const { call, signer } of signed)
      mined.push(await send(signer, { draft: call, isAhead: isFreeze(connection, call) }));
    return sentAs(plan, mined);
  };
  const [first] = signed;
  if (!first || (options.id === undefined && plan.transactions.every((call) => isSetting(connection, call)))) {
    return sendAll((signer, job) => seeThrough(connection.node, signer, job, options));
  }
  const request = { calls: signed.map(({ call }) => call) };
  return once(connection, first.signer, { kind: "transactions", request }, options, (run) => sendAll(run.send));
}
