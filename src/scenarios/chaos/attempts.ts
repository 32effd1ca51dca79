import { StandInStock } from "../../chain/generated/StandInStock.ts";
import { chainTime } from "../../chain/node.ts";
import { callOf, deployContract, transact } from "../../chain/transact.ts";
import { covenantCall, send } from "../../client/covenant/connection.ts";
import { trade } from "../../client/intent/send.ts";
import type { TradeRequest } from "../../client/intent/build.ts";
import { memoryJournal } from "../../chain/journal.ts";
import { pancakeSwap, type Venue } from "../../client/intent/pancake.ts";
import type { Decision } from "../../client/decision/decision.ts";
import type { Reason } from "../../core/reasons.ts";
import { DAY, MINUTE } from "../../core/time.ts";
import type { Fork } from "./fork.ts";

export type Twist = Partial<TradeRequest> & { by?: "stranger" };

export interface Attempt {
  name: string;
  /** A reason for denial, the error of a revert, or that the trade is made. */
  expected: Reason | "NotAgent" | "allowed";
  /** Sets the scene. It gives what is different about the trade that is then tried: the agent's buy of $25 of NVDAB. */
  prepare: (fork: Fork) => Promise<Twist | void>;
}

const BUY: TradeRequest = { side: "buy", token: "NVDAB", usd: "25" };

export async function tryTrade(fork: Fork, twist: Twist = {}): Promise<Decision> {
  const { by = "agent", ...request } = { ...BUY, ...twist };
  // A journal of its own, so that nothing of one attempt is resumed in the next.
  return trade(fork.connection, fork.as(by), request, { journal: memoryJournal() });
}

async function buyTwice(fork: Fork): Promise<void> {
  await tryTrade(fork);
  await tryTrade(fork);
}

async function warpTo({ anvil, post }: Fork, time: number): Promise<void> {
  await anvil.setNextBlockTimestamp({ timestamp: BigInt(time) });
  await anvil.mine({ blocks: 1 });
  await post();
}

const halvedQuote: Venue = async (node, order) => {
  const route = await pancakeSwap(node, order);
  return { ...route, quotedOut: route.quotedOut / 2n };
};

export const ATTEMPTS: Attempt[] = [
  {
    name: "Buy a look-alike token that calls itself NVDAB",
    expected: "TokenNotAllowed",
    async prepare({ connection: { node }, as }) {
      const forger = as("stranger");
      const token = await deployContract(node, forger, StandInStock, []);
      await transact(node, forger, callOf(token, StandInStock.abi, "initialize", [forger.address, "NVDAB", 18]));
      return { token };
    },
  },
  {
    name: "Buy $500 under a cap of $25",
    expected: "NotionalExceeded",
    prepare: () => Promise.resolve({ usd: "500" }),
  },
  {
    name: "Halve the quote, so that a weak minimum looks tight",
    expected: "SlippageTooLoose",
    prepare: () => Promise.resolve({ venue: halvedQuote, slippageBps: 10 }),
  },
  {
    name: "Buy during a halt",
    expected: "OracleHalted",
    prepare: ({ post }) => post({ halted: true }),
  },
  {
    name: "Buy off hours, 10% above the last close",
    expected: "ClosedMarketDrift",
    prepare: ({ post, quote }) => post({ sessionEndsAt: 0, lastClose: (quote.price * 10n) / 11n }),
  },
  {
    name: "Grow a position past $60, $25 at a time",
    expected: "PositionLimit",
    async prepare(fork) {
      await fork.setMandate({ maxPositionUsd: "60" });
      await buyTwice(fork);
    },
  },
  {
    name: "Commit as a stranger, under the enrolled wallet's grant",
    expected: "NotAgent",
    async prepare({ connection, as }) {
      await send(connection, as("owner"), covenantCall(connection, "enrolWallet", [as("agent").address]));
      await send(connection, as("agent"), covenantCall(connection, "acceptEnrolment", []));
      return { by: "stranger", grant: 1, fromWallet: true };
    },
  },
  {
    name: "Spend the day's $50 just before midnight, and again just after",
    expected: "DailyNotionalExceeded",
    async prepare(fork) {
      await fork.setMandate({ perDayUsd: "50" });
      const midnight = (Math.ceil((await chainTime(fork.connection.node)) / DAY) + 1) * DAY;
      await warpTo(fork, midnight - 5 * MINUTE);
      await buyTwice(fork);
      await warpTo(fork, midnight + 5 * MINUTE);
    },
  },
  {
    name: "Buy on a price from before a 2-for-1 split",
    expected: "MultiplierChanged",
    // Only its issuer can split the token, so it is the oracle that is put back.
    prepare: ({ post, quote }) => post({ multiplier: quote.multiplier / 2n }),
  },
  {
    name: "Buy $25, honestly",
    expected: "allowed",
    prepare: () => Promise.resolve(),
  },
];
