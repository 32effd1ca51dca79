// One call's payment from a tab: signing for it, and finding out what became of it.
import {
  type Address,
  encodeAbiParameters,
  hashTypedData,
  type Hex,
  numberToHex,
  parseAbi,
  parseAbiParameters,
  type TypedDataDefinition,
  zeroAddress,
} from "viem";
import { z } from "zod";
import { chainTime, presentOf, SANDBOX_CHAIN_ID } from "../../chain/node.ts";
import type { Signer } from "../../chain/signer.ts";
import { tabCallTypedData } from "../../core/intent.ts";
import { addressSchema, bigintSchema, hashSchema } from "../../core/schemas.ts";
import { atOneBlock, type Connection } from "../covenant/connection.ts";
import { hasEnded, readTab } from "./tabs.ts";

export const PERMIT2 = "0x000000000022D473030F116dDEE9F6B43aC78BA3";

const abi = parseAbi([
  "function authorizationState(address from, bytes32 nonce) view returns (bool)",
  "function nonceBitmap(address from, uint256 word) view returns (uint256)",
  "function isValidSignature(bytes32 digest, bytes signature) view returns (bytes4)",
]);
const VALID_SIGNATURE = "0x1626ba7e";

const TAB_CALL = parseAbiParameters("(uint8, uint256, uint256, uint256, bytes32, address, address, bytes)");
const SCHEMES = { eip3009: 0, exact: 1, upto: 2 };

/** What a seller has been allowed to take, once. */
export const callSchema = z.object({
  tab: addressSchema,
  token: addressSchema,
  amount: bigintSchema,
  nonce: hashSchema,
  deadline: z.int(),
  byPermit2: z.boolean(),
});
export type Call = z.output<typeof callSchema>;

export interface SignedCall {
  call: Call;
  digest: Hex;
  /** The tab's, by ERC-1271. */
  signature: Hex;
}

/** The two messages that a tab agrees to: EIP-3009's, and Permit2's with a witness. */
type Transfer =
  | { value: bigint; validAfter: bigint; validBefore: bigint; nonce: Hex }
  | {
      permitted: { amount: bigint };
      spender: Address;
      nonce: bigint;
      deadline: bigint;
      witness: { validAfter: bigint; facilitator?: Address };
    };

function fieldsOf(transfer: Transfer) {
  if ("value" in transfer) {
    const { value, validAfter, validBefore, nonce } = transfer;
    return [SCHEMES.eip3009, value, validAfter, validBefore, nonce, zeroAddress, zeroAddress] as const;
  }
  const { permitted, spender, deadline, witness } = transfer;
  const [scheme, facilitator] = witness.facilitator
    ? [SCHEMES.upto, witness.facilitator]
    : [SCHEMES.exact, zeroAddress];
  const nonce = numberToHex(transfer.nonce, { size: 32 });
  return [scheme, permitted.amount, witness.validAfter, deadline, nonce, spender, facilitator] as const;
}

/** Signs a transfer for a tab. It checks nothing, since the tab rebuilds the digest around its own payee and token. */
export async function signCall(
  connection: Connection,
  agent: Signer,
  { tab, token }: Pick<Call, "tab" | "token">,
  transfer: TypedDataDefinition,
): Promise<SignedCall> {
  const [digest, fields] = [hashTypedData(transfer), fieldsOf(transfer.message as Transfer)];
  const [scheme, amount, , deadline, nonce] = fields;
  const signed = await agent.signTypedData(tabCallTypedData(connection, { tab, digest }));
  return {
    call: { tab, token, amount, nonce, deadline: Number(deadline), byPermit2: scheme !== SCHEMES.eip3009 },
    digest,
    signature: encodeAbiParameters(TAB_CALL, [[...fields, signed]]),
  };
}

/** Whether the seller has taken it. */
export async function isTaken({ node }: Connection, { tab, token, nonce, byPermit2 }: Call): Promise<boolean> {
  const view = { abi, ...presentOf(node) };
  if (!byPermit2) {
    return node.readContract({ ...view, address: token, functionName: "authorizationState", args: [tab, nonce] });
  }
  const [word, bit] = [BigInt(nonce) >> 8n, BigInt(nonce) & 255n];
  const bitmap = await node.readContract({ ...view, address: PERMIT2, functionName: "nonceBitmap", args: [tab, word] });
  return ((bitmap >> bit) & 1n) === 1n;
}

/** The time by which calls lapse. They are dated by the machine's clock, which the sandbox's is far behind. */
export async function callTime({ node, chainId }: Connection): Promise<number> {
  const now = await chainTime(node);
  return chainId === SANDBOX_CHAIN_ID ? Math.max(now, Math.floor(Date.now() / 1000)) : now;
}

/** A `lapsed` call was not taken, and now never can be. */
export const fateOf = (connection: Connection, call: Call): Promise<"taken" | "lapsed" | "outstanding"> =>
  atOneBlock(connection, async (at) => {
    const [taken, now, tab] = await Promise.all([isTaken(at, call), callTime(at), readTab(at, call.tab)]);
    if (taken) return "taken";
    return now > call.deadline || hasEnded(tab) ? "lapsed" : "outstanding";
  });

export const isAccepted = async ({ node }: Connection, { call, digest, signature }: SignedCall): Promise<boolean> =>
  (await node.readContract({
    address: call.tab,
    abi,
    functionName: "isValidSignature",
    args: [digest, signature],
    ...presentOf(node),
  })) === VALID_SIGNATURE;
