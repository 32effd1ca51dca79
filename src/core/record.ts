// Reads the record's entries from their bytes. docs/record.md gives the layout.
import {
  type AbiParameter,
  type Address,
  concat,
  decodeAbiParameters,
  getAddress,
  type Hex,
  hexToBytes,
  keccak256,
  pad,
  parseAbiParameters,
  slice,
  zeroAddress,
  zeroHash,
} from "viem";
import {
  type Basis,
  type Decided,
  type Entry,
  type EntryBody,
  type Grounds,
  type PaymentDecided,
  ROLES,
  type TradeDecided,
} from "./entry.ts";
import { CONTRACT_VERSIONS } from "./features.ts";
import type { Header, Payment } from "./intent.ts";
import { causesIn, reasonsIn } from "./reasons.ts";
import { type Funds, PERIODS, SLICES, TOKEN_KINDS } from "./terms.ts";
import { known, namedBudget, namedConditions, type RawBudget } from "./enums.ts";

/** The fields of a `Recorded` event. */
export interface RawEntry {
  subject: Hex;
  entry: Hex;
}

const HASH_BYTES = 22;

/** The running hash before the first entry. */
export const EMPTY_RECORD_HASH: Hex = slice(zeroHash, 0, HASH_BYTES);

/** The running hash after one more entry. */
export const foldEntry = (hash: Hex, { subject, entry }: RawEntry): Hex =>
  slice(keccak256(concat([pad(hash, { dir: "right" }), subject, keccak256(entry)])), 0, HASH_BYTES);

/** Reads tightly packed fields in order. Sizes are in bits, as Solidity names them. */
class Packed {
  readonly #hex: Hex;
  #at = 2;

  constructor(hex: Hex) {
    this.#hex = hex;
  }

  bytes(bits: number): Hex {
    const end = this.#at + bits / 4;
    if (end > this.#hex.length) throw new RangeError("The entry ends too soon.");
    const digits = this.#hex.slice(this.#at, end);
    this.#at = end;
    return `0x${digits}`;
  }

  big = (bits: number): bigint => BigInt(this.bytes(bits));
  int = (bits: number): number => Number(this.big(bits));
  flag = (): boolean => this.int(8) !== 0;
  address = (): Address => getAddress(this.bytes(160));
  /** A leading byte-order mark is kept, since the intent's hash covers it. */
  text = (): string => new TextDecoder("utf-8", { ignoreBOM: true }).decode(hexToBytes(this.bytes(8 * this.int(16))));
  rest = (): Hex => `0x${this.#hex.slice(this.#at)}`;
}

/** `amount` reads one, at the width that the entry gives them all. */
function readBasis(packed: Packed): { amount: () => bigint; header: Header; basis: Basis } {
  const { big, int } = packed;
  const width = 8 * int(8);
  const amount = () => big(width);
  return {
    amount,
    header: { grant: int(32), nonce: int(32), deadline: int(32), mandateVersion: int(32), evidence: packed.bytes(256) },
    basis: {
      limits: { perAction: big(56), perDay: big(56), total: big(56), approvalAbove: big(56), actionsPerDay: int(16) },
      usage: { dayUsd: big(56), dayActions: int(16), totalUsd: big(56), grantRoom: big(56) },
      reasons: reasonsIn(int(32)),
      usd: amount(),
    },
  };
}

/** What a later form of payment has before the Guard's pass: more of its intent, and more of the decision. */
type Extra = (packed: Packed) => [Partial<Payment>, Partial<PaymentDecided>];

const reference: Extra = ({ int, text }) => {
  const [repeats, ref, memo] = [int(16), text(), text()];
  return [{ ...(ref && { ref }), ...(memo && { memo }) }, { repeats }];
};

const funding: Extra = ({ flag, address }) => {
  const [opens, tab] = [flag(), address()];
  return [{ tab: opens ? zeroAddress : tab }, { tab }];
};

function readPayment(packed: Packed, extra?: Extra): PaymentDecided {
  const { address, big, int, rest } = packed;
  const { amount, header, basis } = readBasis(packed);
  const token = address();
  const funds = { balance: amount(), book: amount(), withdrawn: amount() };
  const [paidMask, count] = [big(16), int(32)];
  const payouts = [];
  while (payouts.length < count) payouts.push({ payee: address(), amount: amount() });
  const paid = payouts.map((_, index) => ((paidMask >> BigInt(index)) & 1n) === 1n);
  const [asked, found] = extra?.(packed) ?? [];
  const intent = { header, token, payouts, ...asked };
  return { kind: "Payment", intent, ...basis, funds, paid, ...found, guardPass: rest() };
}

function readTrade(packed: Packed): TradeDecided {
  const { address, big, flag, int, rest } = packed;
  const { amount, header, basis } = readBasis(packed);
  const intent = {
    header,
    fromWallet: flag(),
    tokenIn: address(),
    tokenOut: address(),
    amountIn: amount(),
    quotedOut: amount(),
    minOut: amount(),
    router: address(),
    gasFloor: int(32),
  };
  const market = {
    bounds: { slippageBps: int(16), driftBps: int(16), positionCap: big(56) },
    quote: {
      price: big(96),
      lastClose: big(96),
      observedAt: int(32),
      sessionEndsAt: int(32),
      multiplier: big(128),
      halted: flag(),
    },
    liveMultiplier: amount(),
    heldElsewhere: amount(),
    pendingUsd: big(64),
  };
  const [balanceIn, balanceOut] = [amount(), amount()];
  const funds = (balance: bigint): Funds =>
    intent.fromWallet ? { balance, book: 0n, withdrawn: 0n } : { balance, book: big(128), withdrawn: big(128) };
  return {
    kind: "Trade",
    ...basis,
    ...market,
    fundsIn: funds(balanceIn),
    fundsOut: funds(balanceOut),
    ...(intent.fromWallet
      ? { commit: int(32), spent: 0n, received: 0n }
      : { commit: 0, spent: big(128), received: amount() }),
    intent: { ...intent, routerCall: rest() },
  };
}

function readBudget({ address, big, int }: Packed): Grounds["budget"] {
  const [slice, id] = [known(SLICES, int(8)), address()];
  const whose = slice === "grant" ? { account: zeroAddress, grant: Number(id) } : { account: id, grant: 0 };
  return { slice, ...whose, period: known(PERIODS, int(8)), amount: big(56), spent: big(56), endsAt: int(32) };
}

const withGrounds =
  (readDecision: (packed: Packed) => Decided) =>
  (packed: Packed): Decided => {
    const causes = causesIn(packed.int(16));
    const dollars = { stablecoinsUsd: packed.big(64), portfolioUsd: packed.big(64) };
    const grounds = { causes, ...dollars, ...(causes.includes("Budget") && { budget: readBudget(packed) }) };
    const isEmpty = causes.length === 0 && dollars.stablecoinsUsd === 0n && dollars.portfolioUsd === 0n;
    return { ...readDecision(packed), ...(!isEmpty && { grounds }) };
  };

function readCreated(packed: Packed): EntryBody {
  const word = () => getAddress(slice(packed.bytes(256), 12));
  const chainId = packed.big(256);
  const parties = { covenant: word(), vault: word(), owner: word(), oracle: word(), updater: word() };
  // Version 1 does not say which it is.
  const version = packed.rest() === "0x" ? 1 : packed.int(256);
  return { kind: "Created", chainId, ...parties, contractVersion: known(CONTRACT_VERSIONS, version - 1) };
}

const STRUCTS = [
  "struct Budget { uint8 slice; address account; uint8 period; uint56 amount; uint56 spent; uint32 endsAt; }",
  "struct ClockChange { uint32 since; int16 offset; }",
  "struct Zone { string name; int16 offset; ClockChange[] changes; }",
  "struct Hours { uint8 weekdays; uint16 from; uint16 to; }",
  "struct Conditions { Zone zone; Hours openHours; bool marketHoursOnly; uint8 unlisted; uint56 unlistedPerPayment; uint56 reserve; uint16 shareBps; uint8 sales; bool requireReference; }",
  "struct SpendGroup { uint32 endsAt; uint56 usd; uint16 actions; }",
  "struct Past { address from; address governor; address guardian; bool frozenByOwner; bool frozenByGuardian; address[] disabledGuards; address[] delisted; uint56 totalUsd; SpendGroup[] groups; uint32 newestOpenedAt; uint56[] grantsSpent; }",
  "struct Limits { uint56 perAction; uint56 perDay; uint56 total; uint56 approvalAbove; uint16 actionsPerDay; }",
  "struct Listing { address token; uint16 slippageBps; uint16 driftBps; uint56 positionCap; }",
  "struct Mandate { Limits limits; uint32 expiry; uint32 repeatWindow; uint32 oracleMaxAge; uint8 payeesPerPayment; address guard; bytes32 guardRules; Listing[] tokens; address[] payees; address[] routers; }",
  "struct Funds { uint256 balance; uint128 book; uint128 withdrawn; }",
  "struct Holding { address token; Funds vault; uint256 wallet; }",
  "struct GrantTerms { address key; uint56 budget; uint56 perAction; uint32 expiry; uint8 rights; address[] payees; address[] tokens; }",
  "struct Settlement { uint32 commit; bytes32 swapTx; uint64 swapBlock; address tokenIn; address tokenOut; uint256 amountIn; uint256 amountOut; }",
];

/** Decisions are packed to save gas, and the rest ABI-encoded. This is the order of the contract's enum. */
const FIELDS = {
  Created: readCreated,
  Payment: readPayment,
  Trade: readTrade,
  Settled: "address wallet, Settlement settlement, uint256 balanceIn, uint256 balanceOut",
  Cancelled: "address wallet, uint32 commit",
  Declared: "address wallet, bytes32 txHash, uint64 txBlock",
  MandateSet: "Mandate mandate, Holding[] holdings",
  OwnerLimitsSet: "Limits limits",
  TokenClassified: "address token, uint8 tokenKind, uint8 decimals, Holding[] holdings",
  OracleSet: "address oracle, address updater",
  RoleProposed: "uint8 role, address account",
  RoleSet: "uint8 role, address account",
  WalletSet: "address previous, address wallet, Holding[] closing, Holding[] opening",
  GuardDisabled: "address guard",
  FreezeSet: "address by, bool frozenByOwner, bool frozenByGuardian",
  GrantIssued: "uint32 id, uint32 parent, GrantTerms terms",
  GrantRevoked: "uint32 id, address by",
  ApprovalSet: "bytes32 intent, uint32 until",
  DeficitLatched: "address token, Funds funds",
  DeficitCleared: "address token, Funds funds",
  Acknowledged: "bytes32 finding, string note",
  PaymentWithGrounds: withGrounds(readPayment),
  TradeWithGrounds: withGrounds(readTrade),
  ConditionsSet: "Conditions conditions",
  BudgetsSet: "uint32 grant, Budget[] budgets",
  PayeeAdded: "address payee",
  Named: "address account, string name",
  FreeSalesPermitted: "bool permitted",
  GrantEdited: "uint32 id, address by, GrantTerms terms",
  GrantRotated: "uint32 id, address by, address key",
  PastImported: "Past past",
  ReferencedPayment: withGrounds((packed) => readPayment(packed, reference)),
  ApproversSet: "address[] accounts, uint8 quorum",
  Voted: "bytes32 intent, address by, uint32 until, uint8 repeats, uint32 turn, uint32 approvedUntil",
  Rejected: "bytes32 intent, address by, string note",
  TabPayment: withGrounds((packed) => readPayment(packed, funding)),
  TabClosed: "address tab, address by, uint256 returned, uint56 usd",
  SpendersSet: "address[] spenders",
} satisfies Record<EntryBody["kind"] | `${Decided["kind"]}WithGrounds` | "ReferencedPayment" | "TabPayment", unknown>;

/** The fields that hold an enum of the contract's, which the library names. */
const NAMED: Record<string, ((value: never) => unknown) | undefined> = {
  role: (index: number) => known(ROLES, index),
  tokenKind: (index: number) => known(TOKEN_KINDS, index),
  conditions: namedConditions,
  budgets: (budgets: RawBudget[]) => budgets.map(namedBudget),
};

function abiReader(kind: string, fields: string): (packed: Packed) => EntryBody {
  let parameters: readonly AbiParameter[] | undefined;
  return (packed) => {
    parameters ??= parseAbiParameters([fields, ...STRUCTS]);
    const values = decodeAbiParameters(parameters, packed.rest());
    const named = parameters.map(({ name = "" }, index) => {
      const value = values[index] as never;
      return [name, NAMED[name]?.(value) ?? value];
    });
    return { kind, ...Object.fromEntries(named) } as EntryBody;
  };
}

const READERS = Object.entries(FIELDS).map(([kind, fields]) =>
  typeof fields === "string" ? abiReader(kind, fields) : fields,
);

/** Throws on bytes that no Covenant of a known version wrote. */
export function decodeEntry({ subject, entry }: RawEntry): Entry {
  const packed = new Packed(entry);
  const header = { number: packed.int(40), previousBlock: packed.int(40), time: packed.int(32), subject };
  return { ...header, ...known(READERS, packed.int(8))(packed) };
}
