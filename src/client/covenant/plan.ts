// What a noun would send, and the one way in which it is sent.
import type { Hex } from "viem";
import type { Call, Signer } from "../../chain/signer.ts";
import { inTurn, type SendOptions } from "../intent/once.ts";
import { type Connection, send } from "./connection.ts";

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
export type Sent<Planned extends Plan = Plan> = Omit<Planned, "transactions"> & { tx?: Hex; txs: Hex[] };

export const sentBy = (role: string, ...calls: Required<Call>[]): RoleCall[] =>
  calls.map((call) => ({ role, ...call }));

/** Every key is found before anything is sent, and each transaction waits for its key's turn. */
export async function sendPlan<Planned extends Plan>(
  connection: Connection,
  signers: Signers,
  { transactions, ...said }: Planned,
  options: SendOptions = {},
): Promise<Sent<Planned>> {
  const signed = await Promise.all(
    transactions.map(async ({ role, to, data }) => ({
      call: { to, data },
      signer: typeof signers === "function" ? await signers(role) : signers,
    })),
  );
  const txs: Hex[] = [];
  for (const { call, signer } of signed) {
    txs.push(await inTurn(connection, signer, call, options, () => send(connection, signer, call)));
  }
  return { ...said, tx: txs.at(-1), txs };
}
