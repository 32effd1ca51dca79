// Reading tabs. The contract keeps no list of them: tab n is what the Covenant created with nonce n + 1.
import { type Address, erc20Abi, formatUnits, getContractAddress } from "viem";
import { presentOf } from "../../chain/node.ts";
import { formatUsd } from "../../core/amounts.ts";
import { type Reason, reasonsIn } from "../../core/reasons.ts";
import { isoTime } from "../../core/time.ts";
import type { Connection } from "../covenant/connection.ts";
import { type State, tokenIn } from "../covenant/state.ts";
import { nameOf, withNames } from "../name/names.ts";

export interface Tab {
  address: Address;
  /** Zero where there is no such tab. */
  grant: number;
  token: Address;
  payee: Address;
  open: boolean;
  expiresAt: number;
  chargedUsd: bigint;
  /** Its latest funding, if that was approved. */
  approvedUsd: bigint;
  /** The mandate's version plus the count of changes of approvers, when it was opened. */
  openedUnder: number;
  /** The most that one call may cost. */
  perCall: bigint;
  /** What stops it now. `IntentExpired` stands for one that is closed, expired or of an earlier key. */
  reasons: Reason[];
}

export type NumberedTab = Tab & { id: number };

export interface TabStatus {
  id: number;
  address: Address;
  grant: number;
  payee: Address;
  /** The payee's. */
  name: string;
  token: string;
  /** What it still holds, in its token. */
  balance: string;
  /** What the limits count it at, until it is closed. */
  chargedUsd: string;
  perCallUsd: string;
  expires: string;
  /** An `ended` one has expired, or its grant has a new key. It pays no more, and waits to be closed. */
  state: "paying" | "stopped" | "ended";
  stoppedBy: Reason[];
}

const TABS_PER_PAGE = 32;
/** Whatever must finish looks no further back than this, since one tab that is left open can be any number back. */
export const TABS_READ = 2_048;

export const tabAddress = ({ covenant }: Connection, id: number): Address =>
  getContractAddress({ from: covenant, nonce: BigInt(id + 1) });

export const hasEnded = ({ reasons }: Tab): boolean => reasons.includes("IntentExpired");

/** A tab goes on paying after a change of rules or approvers, but more money needs a new one. */
export const takesTopUps = ({ openedUnder }: Tab, { terms, approvers }: State): boolean =>
  openedUnder === terms.version + approvers.roster;

export async function readTab({ read, node }: Connection, address: Address): Promise<Tab> {
  const { state, reasons, ...tab } = await read.tabOf([address], presentOf(node));
  return { ...state, ...tab, address, reasons: reasonsIn(reasons) };
}

export const heldBy = ({ node }: Connection, { token, address }: Pick<Tab, "token" | "address">): Promise<bigint> =>
  node.readContract({ address: token, abi: erc20Abi, functionName: "balanceOf", args: [address], ...presentOf(node) });

/** The open tabs among the newest `most`, newest first. */
export async function readOpenTabs(at: Connection, { tabs }: State, most = TABS_READ): Promise<NumberedTab[]> {
  const found: NumberedTab[] = [];
  const before = Math.max(tabs.opened - most, 0);
  for (let newest = tabs.opened; newest > before && found.length < tabs.open; newest -= TABS_PER_PAGE) {
    const ids = Array.from({ length: Math.min(TABS_PER_PAGE, newest - before) }, (_, back) => newest - back);
    const page = await Promise.all(ids.map(async (id) => ({ id, ...(await readTab(at, tabAddress(at, id))) })));
    found.push(...page.filter(({ open }) => open));
  }
  return found;
}

export async function tabStatus(at: Connection, state: State, tab: NumberedTab): Promise<TabStatus> {
  const { id, address, grant, payee, reasons } = tab;
  const token = tokenIn(state, tab.token);
  return {
    id,
    address,
    grant,
    payee,
    name: nameOf(withNames(at, state), payee),
    token: token?.symbol ?? tab.token,
    balance: formatUnits(await heldBy(at, tab), token?.decimals ?? 0),
    chargedUsd: formatUsd(tab.chargedUsd),
    perCallUsd: formatUsd(tab.perCall),
    expires: isoTime(tab.expiresAt),
    state: hasEnded(tab) ? "ended" : reasons.length > 0 ? "stopped" : "paying",
    stoppedBy: hasEnded(tab) ? [] : reasons,
  };
}

/** Oldest first. */
export const openTabStatuses = async (at: Connection, state: State, most?: number): Promise<TabStatus[]> =>
  Promise.all((await readOpenTabs(at, state, most)).toReversed().map((tab) => tabStatus(at, state, tab)));
