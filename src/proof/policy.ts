import canonicalize from "canonicalize";
import { type Address, getAddress, type Hex, keccak256, maxUint256, stringToBytes, zeroAddress } from "viem";
import { z } from "zod";
import assets from "../../data/policy-assets.json" with { type: "json" };
import { SANDBOX_CHAIN_ID } from "../chain/node.ts";
import { parseAddress } from "../core/address.ts";
import { InputError } from "../core/errors.ts";
import { checked, parsedBy } from "../core/schemas.ts";
import { quote } from "../core/text.ts";

export const MOST_RECIPIENTS = 4;

const ADDRESS = "0x(?!0{40})[0-9a-fA-F]{40}";
const SYMBOL = "[A-Za-z][A-Za-z0-9.]{0,19}";

function parseParty(text: string): string {
  const address = parseAddress(text);
  if (address === zeroAddress) throw new InputError("BAD_ADDRESS", "The zero address is not allowed. Give a real one.");
  return address.toLowerCase();
}

function parseAsset(text: string): string {
  if (/^\s*0x/i.test(text)) return parseParty(text);
  if (new RegExp(`^${SYMBOL}$`).test(text.trim())) return text.trim().toUpperCase();
  throw new InputError("BAD_ASSET", `${quote(text)} is not a token. Give its address, or a symbol such as "USDC".`);
}

const party = parsedBy(parseParty).meta({ pattern: `^${ADDRESS}$` });

const AMOUNT_FORM = 'Expected raw units as a string of digits with no leading zero, such as "100000000"';
const amount = z
  .string(AMOUNT_FORM)
  .regex(/^(?:0|[1-9][0-9]{0,77})$/, { error: AMOUNT_FORM, abort: true })
  .refine((text) => BigInt(text) <= maxUint256, "Expected an amount below 2^256");

const spend = z
  .strictObject({
    asset: parsedBy(parseAsset).meta({
      pattern: `^(?:${ADDRESS}|${SYMBOL})$`,
      description: "The one token that may leave the account: its address, or a symbol known for the chain.",
    }),
    target_account: z
      .union([party, z.array(party).min(1).max(MOST_RECIPIENTS)], {
        // The fault inside the form that was given says more than "neither form fits".
        error: ({ errors }) =>
          errors.flat().find(({ code }) => code !== "invalid_type")?.message ??
          `Expected an address, or a list of 1 to ${MOST_RECIPIENTS}`,
      })
      .describe("Who may receive it."),
    min_amount: amount.optional().describe("The least that one transaction pays in all, in raw units."),
    max_amount: amount.optional().describe("The most that one transaction pays in all, in raw units."),
    exact_amount: amount.optional().describe("What one transaction pays in all, in raw units."),
  })
  .refine(
    (given) => (given.exact_amount === undefined) !== ((given.min_amount ?? given.max_amount) === undefined),
    "Give min_amount, max_amount or both, or else exact_amount alone",
  )
  .refine(
    ({ min_amount = "0", max_amount }) => max_amount === undefined || BigInt(min_amount) <= BigInt(max_amount),
    "min_amount is above max_amount, so nothing could pass",
  )
  .meta({
    oneOf: [{ required: ["exact_amount"] }, { anyOf: [{ required: ["min_amount"] }, { required: ["max_amount"] }] }],
  });

/** Its output is the canonical form: addresses in lower case, a symbol in upper case, and no default added. */
export const policySchema = z
  .strictObject({
    version: z.literal(1, "This release reads version 1").optional(),
    chain_id: z.int().positive().optional().describe("The only chain on which the policy applies."),
    spend,
    call_rules: z.strictObject({
      delegatecall: z
        .enum(["deny", "allow"])
        .describe("deny still permits a DELEGATECALL in the asset's own storage, as a proxy token makes."),
      account_implementation: party
        .optional()
        .describe("The code to which the account, if it is a proxy, may DELEGATECALL under deny."),
    }),
  })
  .meta({ title: "Covenant trace policy" });

export type Policy = z.output<typeof policySchema>;

/** keccak256 of a value's RFC 8785 bytes. */
export const hashJson = (value: object): Hex => keccak256(stringToBytes(canonicalize(value) ?? ""));

export const policyHash = (policy: unknown): Hex => hashJson(checked(policySchema, policy, "The policy"));

export type PolicyOptions = {
  /** The policy, as parsed JSON. */
  policy: unknown;
  /** Whose outflows the policy governs. The default is the transaction's sender. */
  account?: Address | undefined;
  /** More symbols, such as a deployment's `tokens`. They never replace a public chain's built-in ones. */
  tokens?: Record<string, Address> | undefined;
};

/** A policy applied to one chain and one account: all that the check and the proof read. */
export type Rules = {
  policyHash: Hex;
  account: Address;
  asset: Address;
  recipients: Address[];
  implementation: Address | undefined;
  min: bigint;
  max: bigint;
  exact: boolean;
  allowDelegatecall: boolean;
};

function resolveAsset(asset: string, chainId: number, tokens: Record<string, Address> = {}): Address {
  if (asset.startsWith("0x")) return getAddress(asset);
  const chains: Record<string, Record<string, string>> = assets.chains;
  const [builtIn, given] = [Object.entries(chains[chainId] ?? {}), Object.entries(tokens)];
  // Every local chain has the sandbox's id, so there the caller's tokens come first.
  const known = chainId === SANDBOX_CHAIN_ID ? [...given, ...builtIn] : [...builtIn, ...given];
  const address = known.find(([symbol]) => symbol.toUpperCase() === asset)?.[1];
  if (address) return getAddress(address);
  throw new InputError(
    "UNKNOWN_ASSET",
    `${asset} is not a known symbol on chain ${chainId}. Give the token's address.`,
  );
}

export function rulesOf(options: PolicyOptions, chainId: number, sender: Address): Rules {
  const policy = checked(policySchema, options.policy, "The policy");
  const { spend, call_rules, chain_id = chainId } = policy;
  if (chain_id !== chainId) {
    throw new InputError(
      "WRONG_CHAIN",
      `The policy is for chain ${chain_id} and the transaction is on chain ${chainId}. Use that chain's policy.`,
    );
  }
  const account = parseAddress(options.account ?? sender);
  const asset = resolveAsset(spend.asset, chainId, options.tokens);
  if (account === asset || account === zeroAddress) {
    throw new InputError("BAD_ACCOUNT", `${account} is the asset or the zero address. Name the account that pays.`);
  }
  return {
    policyHash: hashJson(policy),
    account,
    asset,
    recipients: [spend.target_account].flat().map((recipient) => getAddress(recipient)),
    implementation: call_rules.account_implementation ? getAddress(call_rules.account_implementation) : undefined,
    min: BigInt(spend.exact_amount ?? spend.min_amount ?? 0),
    max: BigInt(spend.exact_amount ?? spend.max_amount ?? maxUint256),
    exact: spend.exact_amount !== undefined,
    allowDelegatecall: call_rules.delegatecall === "allow",
  };
}
