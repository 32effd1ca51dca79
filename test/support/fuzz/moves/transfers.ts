// The messages that a tab can sign, as each seller would build and send them.
import { type Address, hashStruct, hashTypedData, type Hex, parseAbiParameters } from "viem";
import { PERMIT2 } from "../../real-tokens.ts";
import { calls } from "../calls.ts";
import { CHAIN_ID } from "../evm.ts";

/** In the order of the contract's enum. */
export const SCHEMES = ["eip3009", "exact", "upto"] as const;

export interface Transfer {
  scheme: (typeof SCHEMES)[number];
  token: Address;
  from: Address;
  to: Address;
  /** What is signed for. */
  amount: bigint;
  /** What is taken, which differs only in the `upto` form. */
  value: bigint;
  deadline: bigint;
  nonce: Hex;
  spender: Address;
  facilitator: Address;
}

interface Message {
  digest: Hex;
  /** The call that carries it out, given the tab's signature. */
  callWith: (signature: Hex) => { to: Address; data: Hex };
}

const AUTHORIZATION = {
  TransferWithAuthorization: parseAbiParameters(
    "address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce",
  ),
};

function authorization({ token, from, to, value, deadline, nonce }: Transfer): Message {
  return {
    digest: hashTypedData({
      domain: { name: "USD Coin", version: "2", chainId: CHAIN_ID, verifyingContract: token },
      types: AUTHORIZATION,
      primaryType: "TransferWithAuthorization",
      message: { from, to, value, validAfter: 0n, validBefore: deadline, nonce },
    }),
    callWith: (signature) => ({
      to: token,
      data: calls.coin.transferWithAuthorization(from, to, value, 0n, deadline, nonce, signature),
    }),
  };
}

const PERMIT = {
  PermitWitnessTransferFrom: [
    { name: "permitted", type: "TokenPermissions" },
    ...parseAbiParameters("address spender, uint256 nonce, uint256 deadline"),
    { name: "witness", type: "Witness" },
  ],
  TokenPermissions: parseAbiParameters("address token, uint256 amount"),
};

/** The spender calls Permit2, and obeys the witness. */
function permit({ scheme, token, from, to, amount, value, deadline, nonce, spender, facilitator }: Transfer): Message {
  const fields = `address to,${scheme === "upto" ? "address facilitator," : ""}uint256 validAfter`;
  const types: Record<string, readonly { name?: string; type: string }[]> = {
    ...PERMIT,
    Witness: parseAbiParameters(fields),
  };
  const terms = { permitted: { token, amount }, nonce: BigInt(nonce), deadline };
  const witness = { to, facilitator, validAfter: 0n };
  const typeString = `Witness witness)TokenPermissions(address token,uint256 amount)Witness(${fields})`;
  const witnessHash = hashStruct({ types, primaryType: "Witness", data: witness });
  return {
    digest: hashTypedData({
      domain: { name: "Permit2", chainId: CHAIN_ID, verifyingContract: PERMIT2 },
      types,
      primaryType: "PermitWitnessTransferFrom",
      message: { ...terms, spender, witness },
    }),
    callWith: (signature) => ({
      to: PERMIT2,
      data: calls.permit2.permitWitnessTransferFrom(terms, { to, value }, from, witnessHash, typeString, signature),
    }),
  };
}

export const messageOf = (transfer: Transfer): Message =>
  transfer.scheme === "eip3009" ? authorization(transfer) : permit(transfer);
