import {
  type Abi,
  BaseError,
  decodeErrorResult,
  type Hex,
  HttpRequestError,
  isHex,
  parseAbi,
  RpcRequestError,
  TimeoutError,
} from "viem";
import {
  causesOf,
  type ErrorCode,
  InputError,
  messageOf,
  ownCauseOf,
  RefusedError,
  UnavailableError,
} from "../core/errors.ts";
import { reasonsIn } from "../core/reasons.ts";
import { listOf, printable } from "../core/text.ts";
import { Covenant } from "./generated/Covenant.ts";
import { Oracle } from "./generated/Oracle.ts";
import { StandInStock } from "./generated/StandInStock.ts";
import { Vault } from "./generated/Vault.ts";
import { redactUrl, withoutSecrets } from "./rpc/urls.ts";

const REGISTRY_ERRORS = parseAbi(["error ERC721NonexistentToken(uint256)", "error ERC721InvalidReceiver(address)"]);
const ERRORS: Abi = [...Covenant.abi, ...Vault.abi, ...Oracle.abi, ...StandInStock.abi, ...REGISTRY_ERRORS];

/** Cause and remedy for each of the contracts' errors, given its first argument. */
const ADVICE: Record<string, ((detail: string) => string) | undefined> = {
  NotAgent: () => "the key does not hold this grant, or the grant was revoked. Ask the owner for a grant",
  NotOwner: () => "only the owner may do this. Sign with the owner's key",
  NotGovernor: () => "only the governor may do this. Sign with its key, or use `govern` if it is a council",
  NotGuardian: () => "that key is not the guardian's. Sign with the guardian's key",
  NotApprover: () =>
    "the key is not an approver's, or it signed before the rules or the approvers changed. Sign anew as an approver",
  NotHeld: () => "that intent is not held. `holds` lists those that are",
  Overtaken: () => "this approver has answered again since it signed this. Sign anew",
  NoSuchTab: () =>
    "the tab is closed, expired or older than the present rules, or is not this grant's for this payee and token. Open a new one",
  SweepFailed: () => "the token will not send the tab's money back now. Try later, or close it as the owner",
  NotWallet: () => "the key is not the enrolled wallet. Run `wallet enrol` and `wallet accept` first",
  NotProposed: () => "the role was not offered to this key. Have its holder offer it first",
  WalletHasCode: () =>
    "the wallet has code, which no audit can follow. Remove its EIP-7702 delegation, or use a new key",
  NotAncestor: () =>
    "only the owner or an ancestor's key may change a grant, and its own key may only revoke it. Sign with one of those",
  NotUpdater: () => "only the oracle's updater may post. Sign with its key",
  MayNotDelegate: () => "the parent grant lacks the right to delegate. Ask the owner for one that has it",
  WiderThanParent: (field) => `a child may be no wider than its parent in ${field}. Narrow it`,
  WiderThanOwnerSet: (field) => `the owner has edited this grant, so only the owner may widen its ${field}. Narrow it`,
  GrantExpired: () => "the grant is past its own expiry, and stays expired. Issue a new one",
  BadName: () => "a name has at most 64 bytes, no control character or outer space, and no 0x in front. Choose another",
  OnlyAtCreation: () => "only the transaction that creates a Covenant can do this. Run `upgrade` to carry a past over",
  NoSharedCode: () => "the code that Covenants share is not on this chain yet. Use `deploy`, which puts it there",
  OutOfBounds: (field) => `the value for ${field} is outside the contract's bounds. See docs/rules.md for them`,
  BadListing: (account) => `${account} is not, or may not be, listed in that way. Check the address`,
  KeyInUse: (key) => `${key} already has a role or a root grant. Use another key`,
  RelayRefused: (mask) => `relayed, it would fail ${listOf(reasonsIn(Number(mask)))}. It stays unused; try it later`,
  RelayFailed: () => "relayed, it would move nothing. It stays unused; try it later",
  NoSuchCommit: () => "the wallet has no such commit, or it is closed. `status` shows the open one",
  TooManyCancelled: () => "too many cancelled buys have yet to expire. Settle this commit, or let it expire",
  NothingToDo: () => "things are already so. `status` shows how they stand",
  BadRecipient: () => "money sent to that address would be lost. Name another",
  ERC20InsufficientBalance: (account) => `${account} holds too little of the token. Send less`,
  ERC721NonexistentToken: (id) => `the registry has no agent ${id}. Check --id and --registry`,
  ERC721InvalidReceiver: (account) =>
    `${account} has code that does not accept an ERC-721 token, which an identity is. Give a Safe its fallback handler, or remove a key's EIP-7702 delegation`,
};

function refusal(data: Hex, cause: unknown): RefusedError {
  try {
    const { errorName, args = [] } = decodeErrorResult({ abi: ERRORS, data });
    const advice = ADVICE[errorName]?.(String(args[0])) ?? `${args.join(", ") || "no detail given"}. Check the request`;
    const code = errorName.replace(/(?<=[a-z\d])[A-Z]/g, "_$&").toUpperCase() as ErrorCode;
    return new RefusedError(code, printable(`Reverted with ${errorName}: ${advice}.`), { cause });
  } catch {
    return new RefusedError("REVERTED", `The call reverted (${data.slice(0, 10)}). Check the addresses and amounts.`, {
      cause,
    });
  }
}

/** What a node or a wallet said, which viem keeps apart from its own summary. */
export const detailsOf = (error: unknown): string =>
  [...causesOf(error)].find((cause) => cause instanceof BaseError)?.details || messageOf(error);

/** The library's own error for whatever a node, a contract or viem threw. Anything else is returned as it is. */
export function explainFailure(error: unknown): unknown {
  const causes = [...causesOf(error)];
  const own = ownCauseOf(error);
  if (own || !(error instanceof BaseError)) return own ?? error;

  const lost = causes.find((cause) => cause instanceof HttpRequestError || cause instanceof TimeoutError);
  const { url = "" } = lost ?? causes.find((cause) => cause instanceof RpcRequestError) ?? {};
  const endpoint = URL.canParse(url) ? redactUrl(url) : undefined;
  // A program's own viem client puts the whole URL in its errors, which a log would print as the cause.
  const cause = endpoint?.endsWith("…") && endpoint !== url ? undefined : error;

  const reverted = causes.map((one) => ("data" in one ? one.data : undefined)).findLast((data) => isHex(data));
  if (reverted || /revert/i.test(detailsOf(error))) return refusal(reverted ?? "0x", cause);
  if (/insufficient funds|gas required exceeds allowance/i.test(detailsOf(error))) {
    const message =
      "The signing key has too little native coin for gas. Fund it, or sign the intent and have it relayed.";
    return new InputError("NO_GAS", message, { cause });
  }
  const said = withoutSecrets(lost ? messageOf(lost) : detailsOf(error), endpoint && url);
  return new UnavailableError(
    "ENDPOINT_FAILED",
    `${endpoint ?? "The endpoint"} failed (${printable(said).slice(0, 200)}). Try again, or name another with --rpc.`,
    { cause },
  );
}

/** An endpoint's failure as ours. What a contract said, or that a thing is not there, stays as viem's callers expect it. */
function ownIfUnavailable(error: unknown): unknown {
  const isAnswered = [...causesOf(error)].some((cause) => cause instanceof RpcRequestError);
  const explained = isAnswered ? explainFailure(error) : ownCauseOf(error);
  return explained instanceof UnavailableError ? explained : error;
}

/** The same client, but an endpoint's failure rejects each of its actions with an `UnavailableError`. */
export function withOwnErrors<Client extends object>(client: Client): Client {
  const members = Object.entries(client).map(([name, member]: [string, unknown]) => {
    if (typeof member !== "function") return [name, member];
    // viem and signers read a node's own answer from what `request` throws.
    const explain = name === "request" ? (error: unknown) => ownCauseOf(error) ?? error : ownIfUnavailable;
    const guarded = (...args: unknown[]): unknown => {
      const result: unknown = member(...args);
      return result instanceof Promise ? result.catch((error: unknown) => Promise.reject(explain(error))) : result;
    };
    return [name, guarded];
  });
  return Object.fromEntries(members) as Client;
}

/** For `.catch`. */
export function rethrowExplained(error: unknown): never {
  throw explainFailure(error);
}
