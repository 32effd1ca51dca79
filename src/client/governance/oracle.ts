// An Oracle for a Covenant that began with none, or whose updater must be replaced.
import { type Address, concat, encodeDeployData, getCreate2Address, pad, zeroAddress } from "viem";
import { CREATE2_DEPLOYER, hasCode } from "../../chain/deploy/shared.ts";
import { Oracle } from "../../chain/generated/Oracle.ts";
import { InputError } from "../../core/errors.ts";
import type { Connection } from "../covenant/connection.ts";
import { type Plan, sentBy } from "../covenant/plan.ts";
import { readState, type State } from "../covenant/state.ts";
import { GRANTS_READ, readGrants } from "../grant/grants.ts";
import { nameAndAddress, resolveAccount, withNames } from "../name/names.ts";

export interface OraclePlan extends Plan {
  oracle: Address;
  updater: Address;
}

/** The Covenant would refuse such an Oracle too, but only once it had been paid for. */
async function requireFreeKey(connection: Connection, state: State, key: Address): Promise<void> {
  const roots = (await readGrants(connection, GRANTS_READ)).filter(({ parent, revoked }) => parent === 0 && !revoked);
  const { roles, mandate, approvers } = state;
  if (![zeroAddress, roles.owner, mandate.guard, ...approvers.accounts, ...roots.map((root) => root.key)].includes(key))
    return;
  throw new InputError(
    "KEY_IN_USE",
    `${nameAndAddress(withNames(connection, state), key)} cannot post prices. The updater needs a key that is not the owner's, the Guard's, an approver's or an agent's: make one with \`covenant keys oracle\`.`,
  );
}

/** Its address follows from the Covenant and the updater, so anyone may send it, and a second run has nothing to send. */
export async function planOracle(connection: Connection, account: string): Promise<OraclePlan> {
  const { node, covenant } = connection;
  const state = await readState(connection);
  const updater = resolveAccount(withNames(connection, state), account);
  await requireFreeKey(connection, state, updater);
  const [from, salt] = [CREATE2_DEPLOYER.address, pad(covenant)];
  const bytecode = encodeDeployData({ abi: Oracle.abi, bytecode: Oracle.bytecode, args: [updater] });
  const oracle = getCreate2Address({ from, salt, bytecode });
  if (await hasCode(node, oracle)) return { oracle, updater, transactions: [] };
  if (!(await hasCode(node, from))) {
    throw new InputError(
      "NO_CREATE2_DEPLOYER",
      `This chain lacks the CREATE2 deployer at ${from}. Run \`covenant upgrade\`, which adds it.`,
    );
  }
  return { oracle, updater, transactions: sentBy("owner", { to: from, data: concat([salt, bytecode]) }) };
}
