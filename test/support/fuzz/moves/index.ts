import { zeroAddress } from "viem";
import { amountFor, sum } from "../../../../src/core/amounts.ts";
import { DAY } from "../../../../src/core/time.ts";
import { budgetsOf } from "../../../../src/model/budgets.ts";
import { isOpen } from "../../../../src/model/calendar.ts";
import { commitsOf, hasRight, limitsOf, mandateOf, termsInForce, tokenOf } from "../../../../src/model/state.ts";
import { liveGroups } from "../../../../src/model/window.ts";
import type { Dice } from "../dice.ts";
import { CAST } from "../stage.ts";
import type { World } from "../world.ts";
import * as conditions from "./conditions.ts";
import * as grants from "./grants.ts";
import * as holds from "./holds.ts";
import * as intents from "./intents.ts";
import * as outside from "./outside.ts";
import * as roles from "./roles.ts";
import * as rules from "./rules.ts";
import * as tabs from "./tabs.ts";
import * as time from "./time.ts";
import * as together from "./together.ts";
import * as wallet from "./wallet.ts";

export type Move = (world: World, dice: Dice) => unknown;

/** A Covenant, funds and a first grant, which every sequence starts with. Now and then an intent comes before any mandate. */
export async function open(world: World, dice: Dice): Promise<void> {
  const { stage, state } = world;
  world.now = time.startFor(dice);
  world.isPlain = dice.percent(22);
  await together.create(world, dice);
  for (const token of stage.tokens) {
    if (!state.tokens.has(token.address)) await rules.classifyAs(world, token, token.kind);
    for (const account of [stage.vault, ...CAST.wallets]) {
      await outside.mint(world, token, account, outside.depositOf(world, dice, token));
    }
  }
  while (state.grants.size === 0) await grants.issueRoot(world, dice);
  if (dice.percent(20)) await intents.pay(world, dice);
  while (mandateOf(state).expiry === 0) await rules.setMandate(world, dice);
  await roles.setGuardian(world, dice);
}

/** Opens the hours, and loosens budgets that are spent. */
async function repairConditions(world: World, dice: Dice): Promise<void> {
  const { state } = world;
  const { zone, openHours } = state.conditions;
  if (!isOpen(zone, openHours, world.now)) {
    if (dice.percent(25)) await conditions.setConditions(world, dice);
    else world.now = Math.min(...time.hourEdges(world), world.now + DAY);
  }
  const isSpent = budgetsOf(state, 0, world.now).some(
    ({ slice, spent, amount }) => slice === "everything" && spent + 1_000n > amount,
  );
  if (isSpent) await conditions.setBudgets(world, dice);
  if (state.roles.oracle === zeroAddress && dice.percent(15)) await roles.setOracle(world, dice);
}

/** Works on whatever keeps intents from passing. Without it, a long sequence would be denials alone. */
async function repair(world: World, dice: Dice): Promise<void> {
  const { state, stage, ledger, now } = world;
  const mandate = mandateOf(state);
  const limits = limitsOf(state);
  const groups = liveGroups(state.groups, now);
  const usable = intents
    .liveGrants(world)
    .filter(({ id }) => budgetsOf(state, id, now).every(({ spent, amount }) => spent < amount))
    .map((grant) => ({ spent: grant.spent, terms: termsInForce(state, grant) }))
    .filter(({ spent, terms }) => spent < terms.budget && terms.perAction > 0n);
  const enrolled = state.roles.wallet;

  if (state.frozenByOwner || state.frozenByGuardian) await roles.unfreeze(world, dice);
  if (state.latched.size > 0 || outside.shortTokens(world).length > 0) await outside.clearDeficit(world, dice);
  for (const token of stage.tokens) {
    if (tokenOf(state, token.address).kind !== token.kind) await rules.classifyAs(world, token, token.kind);
  }
  const isSpent =
    limits.perAction === 0n ||
    state.totalUsd + 1_000n > limits.total ||
    sum(groups.map(({ usd }) => usd)) + 1_000n > limits.perDay ||
    groups.reduce((count, { actions }) => count + actions, 0) >= limits.actionsPerDay;
  if (isSpent && state.ownerLimits) await rules.setOwnerLimits(world, dice);
  if (isSpent || now >= mandate.expiry || state.disabledGuards.has(mandate.guard) || mandate.payees.length === 0) {
    await rules.setMandate(world, dice);
  }
  if (usable.length < 2) await grants.issueRoot(world, dice);
  if (enrolled === zeroAddress) await wallet.enrol(world, dice);
  else if (!usable.some(({ terms }) => terms.key === enrolled && hasRight(terms, "trade"))) {
    await (CAST.wallets.includes(enrolled) ? grants.issueRoot(world, dice, enrolled) : wallet.enrol(world, dice));
  }
  const isStale = stage.stocks.some(({ address }) => {
    const { observedAt, halted, multiplier } = ledger.quoteOf(state.roles.oracle, address);
    return now >= observedAt + mandate.oracleMaxAge || halted || multiplier !== ledger.multiplierOf(address);
  });
  if (isStale) await outside.post(world, dice);
  for (const token of stage.tokens) {
    const isEmpty = ledger.balanceOf(token.address) < amountFor(1_000n, token.decimals);
    if (isEmpty) await outside.mint(world, token, stage.vault, outside.depositOf(world, dice, token));
  }
}

/** A commit, which the wallet usually closes. */
async function commit(world: World, dice: Dice): Promise<void> {
  await intents.commit(world, dice);
  const latest = commitsOf(world.state, world.state.roles.wallet).at(-1);
  if (latest && !latest.settled && !latest.cancelled && dice.percent(75)) {
    await dice.pick([wallet.settle, wallet.cancel])(world, dice);
  }
}

/** A move that version 1 does not have. A plain sequence leaves it out. */
const added =
  (move: Move): Move =>
  (world, dice) =>
    world.isPlain || move(world, dice);

const spend: Move = (world, dice) => dice.pick([intents.pay, intents.pay, intents.swap])(world, dice);

const times = (count: number, move: Move): Move[] => Array.from({ length: count }, () => move);

/** Each move's weight, and its steps. The long ones reach states that single steps almost never would. */
export const MOVES = {
  pay: [3000, intents.pay],
  swap: [2200, intents.swap],
  commit: [1200, commit],
  resend: [300, intents.resend],
  approve: [250, intents.approve],
  repair: [1200, added(repairConditions), repair],
  passTime: [500, time.passTime],
  post: [80, outside.post],
  split: [20, outside.split],
  deposit: [60, outside.deposit],
  seize: [50, outside.seize],
  withdraw: [50, outside.withdraw],
  trick: [90, outside.trick],
  checkSolvency: [30, outside.checkSolvency],
  latch: [15, outside.seize, outside.checkSolvency],
  clearDeficit: [10, outside.clearDeficit],
  setMandate: [80, rules.setMandate],
  setOwnerLimits: [30, rules.setOwnerLimits],
  classify: [20, rules.classify],
  issueRoot: [30, (world, dice) => grants.issueRoot(world, dice)],
  delegate: [120, grants.delegate],
  revoke: [40, grants.revoke],
  freeze: [20, roles.freeze],
  unfreeze: [10, roles.unfreeze],
  disableGuard: [20, roles.disableGuard],
  handOver: [20, roles.handOver],
  setGuardian: [10, roles.setGuardian],
  setOracle: [15, roles.setOracle],
  enrol: [15, wallet.enrol],
  settle: [50, wallet.settle],
  cancel: [40, wallet.cancel],
  declare: [10, wallet.declare],
  acknowledge: [5, wallet.acknowledge],
  setConditions: [110, added(conditions.setConditions)],
  setBudgets: [80, added(conditions.setBudgets)],
  permitFreeSales: [40, added(conditions.permitFreeSales)],
  addPayee: [30, added(conditions.addPayee)],
  setName: [30, ...times(4, added(conditions.setName))],
  edit: [90, added(grants.edit)],
  editInTurn: [20, added(grants.editInTurn)],
  narrowAbove: [30, ...times(2, grants.deepen), added(grants.narrowAbove), ...times(2, intents.payFromNewestGrant)],
  rotate: [30, added(grants.rotate)],
  rotateUnderHold: [25, added(grants.rotateUnderHold), intents.resend],
  setApprovers: [40, added(holds.setApprovers)],
  reject: [60, intents.pay, added(holds.reject), intents.resend],
  payInvoiceAgain: [40, added(intents.payInvoiceAgain), added(holds.reject), intents.resend],
  fundTab: [150, added(intents.fundTab), ...times(2, tabs.call)],
  topUp: [40, ...times(3, added(intents.fundTab)), tabs.call],
  callTab: [60, tabs.call],
  closeTab: [70, tabs.close, tabs.call],
  setSpenders: [10, added(tabs.setSpenders)],
  permit2: [50, repair, added(tabs.setSpenders), added(intents.fundTab), ...times(6, tabs.callByPermit2)],
  multicall: [40, added(together.multicall)],
  relay: [80, added(together.relay)],
  voteAndRelay: [150, intents.pay, added(together.voteAndRelay)],
  relayMany: [3, added(together.relayMany)],
  importLate: [5, added(together.importPast)],
  rescue: [10, added(outside.rescue)],
  turn: [50, time.leap, repair, ...times(3, spend), time.tick, ...times(3, spend)],
  moveZone: [20, time.leap, added(conditions.setConditions), repair, spend, time.tick, spend, time.passTime, spend],
  lengthenWindow: [10, intents.repeatUnderLongerWindow],
  fillWindow: [10, repair, ...times(32, intents.payHourly)],
  pileUpCancels: [10, repair, ...times(24, intents.commitAndCancel)],
  growDeep: [10, ...times(9, grants.deepen), ...times(4, intents.payFromNewestGrant)],
} satisfies Record<string, [weight: number, ...steps: Move[]]>;
