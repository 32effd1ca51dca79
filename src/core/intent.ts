import {
  type Address,
  concat,
  encodeAbiParameters,
  type Hex,
  hashStruct,
  hashTypedData,
  keccak256,
  numberToHex,
  type TypedDataDefinition,
} from "viem";
import { z } from "zod";
import { compareAddresses } from "./address.ts";
import { BOUNDS } from "./bounds.ts";
import { addressSchema, bigintSchema, bytesSchema, hashSchema } from "./schemas.ts";

/** The Covenant that an intent is for. It is worth nothing anywhere else. */
export interface Domain {
  chainId: number;
  covenant: Address;
}

export interface Header {
  grant: number;
  nonce: number;
  deadline: number;
  mandateVersion: number;
  evidence: Hex;
}

export interface Payout {
  payee: Address;
  amount: bigint;
}

export interface Payment {
  header: Header;
  token: Address;
  payouts: readonly Payout[];
  /** What it pays for, such as an invoice's number. A payee is paid once for each. Both texts are public. */
  ref?: string;
  memo?: string;
  /** Puts the one payout into this tab for its payee. The zero address opens a new one. */
  tab?: Address;
}

export interface Trade {
  header: Header;
  /** True for a commit, which the enrolled wallet carries out with its own money. */
  fromWallet: boolean;
  tokenIn: Address;
  tokenOut: Address;
  amountIn: bigint;
  quotedOut: bigint;
  minOut: bigint;
  router: Address;
  gasFloor: number;
  routerCall: Hex;
}

export type Intent = Payment | Trade;

export const isPayment = (intent: Intent): intent is Payment => "payouts" in intent;

/** The forms that a payment can take, each with an EIP-712 type and two functions of its own. */
export function formOf({ ref = "", memo = "", tab, ...payment }: Payment) {
  if (tab !== undefined) return { type: "TabPayment", message: { payment, tab } } as const;
  if (ref !== "" || memo !== "") return { type: "ReferencedPayment", message: { payment, ref, memo } } as const;
  return { type: "Payment", message: payment } as const;
}

const uint32 = z
  .int()
  .min(0)
  .max(2 ** 32 - 1);
const uint256 = bigintSchema.pipe(z.bigint().max(2n ** 256n - 1n));
const header = z.strictObject({
  grant: uint32,
  nonce: uint32,
  deadline: uint32,
  mandateVersion: uint32,
  evidence: hashSchema,
});

/** Intents in JSON, where amounts are decimal strings of base units. */
export const paymentSchema = z.strictObject({
  header,
  token: addressSchema,
  payouts: z.array(z.strictObject({ payee: addressSchema, amount: uint256 })).readonly(),
  ref: z.string().max(BOUNDS.refBytes).optional(),
  memo: z.string().max(BOUNDS.noteBytes).optional(),
  tab: addressSchema.optional(),
});
export const tradeSchema = z.strictObject({
  header,
  fromWallet: z.boolean(),
  tokenIn: addressSchema,
  tokenOut: addressSchema,
  amountIn: uint256,
  quotedOut: uint256,
  minOut: uint256,
  router: addressSchema,
  gasFloor: uint32,
  routerCall: bytesSchema,
});
export const intentSchema = z.union([
  paymentSchema.refine(
    ({ tab, ref, memo }) => tab === undefined || !(ref || memo),
    "A tab's payment has no reference or memo",
  ),
  tradeSchema,
]);

const TYPES = {
  Header: [
    { name: "grant", type: "uint32" },
    { name: "nonce", type: "uint32" },
    { name: "deadline", type: "uint32" },
    { name: "mandateVersion", type: "uint32" },
    { name: "evidence", type: "bytes32" },
  ],
  Payout: [
    { name: "payee", type: "address" },
    { name: "amount", type: "uint256" },
  ],
  Payment: [
    { name: "header", type: "Header" },
    { name: "token", type: "address" },
    { name: "payouts", type: "Payout[]" },
  ],
  ReferencedPayment: [
    { name: "payment", type: "Payment" },
    { name: "ref", type: "string" },
    { name: "memo", type: "string" },
  ],
  TabPayment: [
    { name: "payment", type: "Payment" },
    { name: "tab", type: "address" },
  ],
  Trade: [
    { name: "header", type: "Header" },
    { name: "fromWallet", type: "bool" },
    { name: "tokenIn", type: "address" },
    { name: "tokenOut", type: "address" },
    { name: "amountIn", type: "uint256" },
    { name: "quotedOut", type: "uint256" },
    { name: "minOut", type: "uint256" },
    { name: "router", type: "address" },
    { name: "gasFloor", type: "uint32" },
    { name: "routerCall", type: "bytes" },
  ],
  GuardPass: [
    { name: "intent", type: "bytes32" },
    { name: "rulesHash", type: "bytes32" },
    { name: "expiresAt", type: "uint32" },
  ],
  Approval: [
    { name: "intent", type: "bytes32" },
    { name: "by", type: "address" },
    { name: "until", type: "uint32" },
    { name: "repeats", type: "uint8" },
    { name: "turn", type: "uint32" },
    { name: "mandateVersion", type: "uint32" },
    { name: "roster", type: "uint16" },
  ],
  Rejection: [
    { name: "intent", type: "bytes32" },
    { name: "by", type: "address" },
    { name: "note", type: "string" },
    { name: "turn", type: "uint32" },
  ],
  TabCall: [
    { name: "tab", type: "address" },
    { name: "digest", type: "bytes32" },
  ],
} as const;

const typedData = (domain: Domain, primaryType: keyof typeof TYPES, message: object): TypedDataDefinition => ({
  domain: { name: "Covenant", version: "1", chainId: domain.chainId, verifyingContract: domain.covenant },
  types: TYPES,
  primaryType,
  message: { ...message },
});

/** What an agent signs so that someone else can relay its intent. */
export function intentTypedData(domain: Domain, intent: Intent): TypedDataDefinition {
  if (!isPayment(intent)) return typedData(domain, "Trade", intent);
  const { type, message } = formOf(intent);
  return typedData(domain, type, message);
}

/** The hash that the owner approves, the Guard signs over and the record files the decision under. */
export const hashIntent = (domain: Domain, intent: Intent): Hex => hashTypedData(intentTypedData(domain, intent));

export const guardTypedData = (
  domain: Domain,
  pass: { intent: Hex; rulesHash: Hex; expiresAt: number },
): TypedDataDefinition => typedData(domain, "GuardPass", pass);

/** One approver's vote on a held intent. `turn` orders that approver's answers, so that none can be replayed. */
export interface Approval {
  intent: Hex;
  by: Address;
  /** Zero takes the vote back. */
  until: number;
  /** How many earlier payments with the same reference the approver accepts. */
  repeats: number;
  turn: number;
}

export interface Rejection {
  intent: Hex;
  by: Address;
  note: string;
  turn: number;
}

/** `roster` counts the changes of approvers. */
export const approvalTypedData = (
  domain: Domain,
  approval: Approval & { mandateVersion: number; roster: number },
): TypedDataDefinition => typedData(domain, "Approval", approval);

export const rejectionTypedData = (domain: Domain, rejection: Rejection): TypedDataDefinition =>
  typedData(domain, "Rejection", rejection);

/** What an agent signs so that its tab accepts the transfer with this digest. */
export const tabCallTypedData = (domain: Domain, call: { tab: Address; digest: Hex }): TypedDataDefinition =>
  typedData(domain, "TabCall", call);

/** The Guard's signature as `pay` takes it: four bytes of expiry, then the signature. */
export const encodeGuardPass = (expiresAt: number, signature: Hex): Hex =>
  concat([numberToHex(expiresAt, { size: 4 }), signature]);

/** What makes two payments the same for the repeat hold: token, payees and amounts. */
export function fingerprintOf({ token, payouts }: Pick<Payment, "token" | "payouts">): Hex {
  const hashes = payouts.map((data) => hashStruct({ types: TYPES, primaryType: "Payout", data }));
  const basket = keccak256(concat(["0x", ...hashes]));
  return keccak256(encodeAbiParameters([{ type: "address" }, { type: "bytes32" }], [token, basket]));
}

/** One payout for each payee, in the order that the contract requires. */
export function sortedAndMerged(payouts: readonly Payout[]): Payout[] {
  const merged: Payout[] = [];
  for (const { payee, amount } of payouts.toSorted((a, b) => compareAddresses(a.payee, b.payee))) {
    const last = merged.at(-1);
    if (last && compareAddresses(last.payee, payee) === 0) last.amount += amount;
    else merged.push({ payee, amount });
  }
  return merged;
}
