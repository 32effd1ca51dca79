// What the cases are made of. A case is something that anyone can do on chain, with what `verify` must say of it.
import {
  type Address,
  concat,
  type Hex,
  maxUint256,
  numberToHex,
  pad,
  toFunctionSelector,
  toHex,
  zeroAddress,
} from "viem";
import { APPROVAL, APPROVAL_FOR_ALL, TRANSFER } from "../../../../src/audit/reconcile/movements.ts";
import type { FindingKind, Note } from "../../../../src/audit/report/report.ts";
import { Covenant } from "../../../../src/chain/generated/Covenant.ts";
import { Puppet } from "../../../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../../../src/chain/generated/StandInToken.ts";
import { Vault } from "../../../../src/chain/generated/Vault.ts";
import { TOKEN_KINDS, type TokenKind } from "../../../../src/core/terms.ts";
import {
  emitter,
  emitterOfArguments,
  encode,
  owner,
  Router,
  type Sent,
  spare,
  type Stage,
  stranger,
  units,
  vendor,
  wallet,
  walletKey,
} from "../stage.ts";

export type Expected = [FindingKind, Hex | undefined];

export interface Truth {
  findings?: Expected[];
  /** Findings that lie in a blind spot, so that only `--full` is sure to make them. */
  onlyFull?: Expected[];
  notes?: Note["kind"][];
}

export type AuditCase = (stage: Stage) => Promise<Truth | Sent | void>;

/** A case that gives no truth is harmless. */
export async function perform(play: AuditCase, stage: Stage): Promise<Required<Truth>> {
  const result = await play(stage);
  return { findings: [], onlyFull: [], notes: [], ...(result && !("hash" in result) && result) };
}

export const found = (kind: FindingKind, { hash }: { hash?: Hex }): Truth => ({ findings: [[kind, hash]] });
export const word = (value: Address | bigint): Hex => pad(typeof value === "bigint" ? toHex(value) : value);
export const coin = { value: numberToHex(units(1)) };
export const sale = ({ nvda, usdt }: Stage) => ({ tokenIn: nvda, tokenOut: usdt, amountIn: units(0.1) });
export const withdraw = (s: Stage, amount: number) =>
  s.send(owner, s.vault, encode(Vault, "withdraw", s.usdt, owner, units(amount)));
export const pull = (s: Stage, token = s.usdt, amount = units(7)) =>
  s.token(spare, token, "transferFrom", wallet, spare, amount);
export const give = (s: Stage, to: Address, amount = units(7)) => s.token(stranger, s.usdt, "transfer", to, amount);
export const cancel = (s: Stage, { commit }: { commit: number }) => s.call(wallet, "cancel", commit);
export const classify = (s: Stage, token: Address, kind: TokenKind) =>
  s.call(owner, "classifyTokens", [{ token, kind: TOKEN_KINDS.indexOf(kind) }]);
export const NOWHERE = "0x000000000000000000000000000000000000dEaD";

export async function enrol(s: Stage, account: Address): Promise<void> {
  await s.call(owner, "enrolWallet", account);
  await s.call(account, "acceptEnrolment");
}

export async function passTo(s: Stage, time: number): Promise<void> {
  await s.at(time);
  await s.mine();
}

export async function authorization(s: Stage, address: Address, ahead = 0, chainId = 31_337) {
  const nonce = Number(await s.rpc("eth_getTransactionCount", wallet, "latest")) + ahead;
  const { r, s: half, yParity = 0 } = await walletKey.signAuthorization({ address, nonce, chainId });
  const signed = { address, r, s: half, chainId: toHex(chainId), nonce: toHex(nonce), yParity: toHex(yParity) };
  return { authorizationList: [signed] as const };
}

/** The puppet plays a router: it takes from the wallet, and pays out of what the stranger gave it. */
export async function puppetSwap(
  s: Stage,
  from: Address,
  take: bigint,
  ...more: [Address, string, ...unknown[]][]
): Promise<Sent> {
  await s.token(stranger, s.nvda, "transfer", s.puppet, units(0.25));
  return s.viaPuppet(
    from,
    [s.usdt, "transferFrom", wallet, s.puppet, take],
    [s.nvda, "transfer", wallet, units(0.25)],
    ...more,
  );
}
export const trustPuppet = async (s: Stage, token = s.usdt) =>
  s.declare(await s.token(wallet, token, "approve", s.puppet, maxUint256));

/** The puppet becomes the council. It gives the puppet's calls that accept the role and set this mandate. */
export async function byCouncil(s: Stage, ...terms: Parameters<Stage["mandate"]>) {
  await s.call(owner, "proposeGovernor", s.puppet);
  return [
    { target: s.covenant, data: encode(Covenant, "acceptGovernor") },
    { target: s.covenant, data: encode(Covenant, "setMandate", await s.mandate(...terms)) },
  ];
}

/** The puppet becomes the owner. It gives the puppet's calls that accept the role and release the wallet. */
export async function releaseByCouncil(s: Stage) {
  await s.call(owner, "proposeOwner", s.puppet);
  return [
    { target: s.covenant, data: encode(Covenant, "acceptOwner") },
    { target: s.covenant, data: encode(Covenant, "enrolWallet", zeroAddress) },
  ];
}

/** The puppet's calldata for a swap on which a contract that the wallet has never called says what it likes. */
export async function noisyRoute(s: Stage, account: Address): Promise<Hex> {
  const hook = "0x000000000000000000000000000000000000c0DE";
  await s.rpc("anvil_setCode", hook, emitter(3));
  await s.token(stranger, s.nvda, "transfer", s.puppet, units(0.25));
  return encode(Puppet, "run", [
    { target: s.usdt, data: encode(StandInToken, "transferFrom", account, s.puppet, units(25)) },
    ...[TRANSFER, APPROVAL].map((event) => ({
      target: hook,
      data: concat([event, word(wallet), word(stranger), word(1n)]),
    })),
    { target: s.nvda, data: encode(StandInToken, "transfer", account, units(0.25)) },
  ]);
}

/** A swap of 25 USDT on the real router, which then refunds as much. */
export async function refundedSwap(s: Stage): Promise<Sent> {
  await give(s, s.router, units(25));
  return s.multicall(s.swapCall(), encode(Router, "sweepToken", s.usdt, 0n, wallet));
}

/** The vendor's address plays a token, which announces this event when the wallet calls the function. */
export async function callVendor(s: Stage, signature: string, event: Hex[]): Promise<Sent> {
  await s.rpc("anvil_setCode", vendor, emitterOfArguments(3));
  return s.send(wallet, vendor, concat([toFunctionSelector(signature), ...event]));
}

export const approveAll = (s: Stage, operator: Address, approved: boolean) =>
  callVendor(s, "setApprovalForAll(address,bool)", [
    APPROVAL_FOR_ALL,
    word(wallet),
    word(operator),
    word(BigInt(approved)),
  ]);

/** Makes the unlisted token a stablecoin that nobody holds. It gives the calldata on which that announces a permit. */
export async function permitToken(s: Stage): Promise<Hex> {
  await classify(s, s.junk, "stablecoin");
  const zeroUnlessFourWords = "0x36608014600b5760205ff35b";
  await s.rpc("anvil_setCode", s.junk, concat([zeroUnlessFourWords, emitter(3)]));
  return concat([APPROVAL, word(wallet), word(stranger), word(1n)]);
}

/** In one transaction, a council submits the wallet's permit for the stranger, releases the wallet, and does `more`. */
export async function permitBeforeRelease(s: Stage, ...more: { target: Address; data: Hex }[]): Promise<Sent> {
  const data = await permitToken(s);
  await s.setMandate({}, [s.usdt, s.junk]);
  const calls = [{ target: s.junk, data }, ...(await releaseByCouncil(s)), ...more];
  return s.send(owner, s.puppet, encode(Puppet, "run", calls));
}
