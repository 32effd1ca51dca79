// The one way in which every system is measured.
import { type Address, parseEther } from "viem";
import { compareAddresses } from "../../src/core/address.ts";
import type { Payout } from "../../src/core/intent.ts";
import { addressOf, type Contract, DAY, HOUR, type Receipt, type Rig, START } from "./rig.ts";

export const OWNER = addressOf("owner");
export const AGENT = addressOf("agent");
export const PAYEES = ["1", "2", "3", "4"].map((n) => addressOf(`payee ${n}`)).toSorted(compareAddresses);
export const STRANGER = addressOf("stranger");

export const AMOUNT = parseEther("10");
export const PAYMENT_CAP = parseEther("100");
export const DAILY_CAP = parseEther("1000");
const FUNDS = parseEther("1000000");

export interface Measured {
  gas: number;
  /** Tokens that left in the worst 24 hours tried, against a daily cap of 1,000. */
  mostIn24Hours?: number;
}

export interface Row extends Measured {
  system: string;
  case: string;
  enforces: string;
}

/** The chain, and the token that every system pays in. */
export interface Bench {
  rig: Rig;
  token: Contract;
}

/** What a set-up is said to enforce, besides the daily cap. */
export interface Claims {
  payeeList: boolean;
  paymentCap: boolean;
}

/** Sends one transaction that asks for these payouts. It may be refused. */
export type Pay = (payouts: Payout[]) => Promise<Receipt>;

/** `count` payouts that cycle through the first `listed` payees. */
export const basketOf = (count: number, listed = PAYEES.length): Payout[] =>
  Array.from({ length: count }, (_, i) => ({ payee: PAYEES[i % listed]!, amount: AMOUNT }));

export const fund = ({ rig, token }: Bench, account: Address): Promise<Receipt> =>
  rig.send(OWNER, token, "mint", account, FUNDS);

/** Judges by balances alone, since systems differ in how they refuse. */
async function tryToPay({ rig, token }: Bench, pay: Pay, payouts: Payout[]) {
  const payees = [...new Set(payouts.map(({ payee }) => payee))];
  const held = async () =>
    (await Promise.all(payees.map((payee) => rig.balanceOf(token, payee)))).reduce((sum, each) => sum + each);
  const before = await held();
  const receipt = await pay(payouts);
  return { receipt, moved: (await held()) - before };
}

/** The gas of one payment, which must arrive whole. */
export async function gasToPay(bench: Bench, pay: Pay, payouts: Payout[]): Promise<number> {
  bench.rig.now += 60;
  const { receipt, moved } = await tryToPay(bench, pay, payouts);
  if (moved !== payouts.reduce((sum, { amount }) => sum + amount, 0n)) throw new Error("A payment did not arrive.");
  return Number(receipt.gasUsed);
}

/** The gas of the day's second payment: the first also pays for storage that is new. */
export async function gasOfSecond(bench: Bench, pay: Pay, payouts: Payout[]): Promise<number> {
  await gasToPay(bench, pay, payouts);
  return gasToPay(bench, pay, payouts);
}

/** Payments come an hour and a minute apart, each of an amount never paid before. */
export class Everyday {
  static readonly UNCOUNTED = 30;
  static readonly COUNTED = 10;
  static readonly GAP = HOUR + 60;
  readonly #bench: Bench;
  readonly #pay: Pay;
  #made: number;

  /** @param made How many came before. */
  constructor(bench: Bench, pay: Pay, made = 0) {
    [this.#bench, this.#pay, this.#made] = [bench, pay, made];
  }

  newAmount(): bigint {
    return AMOUNT + BigInt(++this.#made) * parseEther("0.01");
  }

  /** The mean gas of the next payments. The first payee is the cheapest for a peer that searches a list. */
  async next(count: number, payee = PAYEES[0]!): Promise<number> {
    let sum = 0;
    for (let i = 0; i < count; i++) {
      this.#bench.rig.now += HOUR;
      sum += await gasToPay(this.#bench, this.#pay, [{ payee, amount: this.newAmount() }]);
    }
    return Math.round(sum / count);
  }

  /** The mean of payments 31 to 40. */
  async mean(payee?: Address): Promise<number> {
    await this.next(Everyday.UNCOUNTED - this.#made, payee);
    return this.next(Everyday.COUNTED, payee);
  }
}

const refuses = (bench: Bench, pay: Pay, payout: Payout): Promise<boolean> =>
  bench.rig.aside(async () => (await tryToPay(bench, pay, [payout])).moved === 0n);

/** Takes all it can in the first day's last second, two seconds on, and in the last second of those 24 hours. */
function mostIn24Hours(bench: Bench, pay: Pay): Promise<number> {
  return bench.rig.aside(async () => {
    let taken = 0n;
    for (const time of [START + DAY - 1, START + DAY + 1, START + 2 * DAY - 2]) {
      bench.rig.now = time;
      for (const amount of [PAYMENT_CAP, AMOUNT]) {
        while ((await tryToPay(bench, pay, [{ payee: PAYEES[0]!, amount }])).moved !== 0n) {
          taken += amount;
          if (taken > 4n * DAILY_CAP) throw new Error("The daily cap does not hold.");
        }
      }
    }
    return Number(taken / parseEther("1"));
  });
}

/** A full row: its gas, what it lets out, and proof that it refuses just what it claims to. */
export async function measure(bench: Bench, pay: Pay, payouts: Payout[], claims: Claims): Promise<Measured> {
  const seen: Claims = {
    payeeList: await refuses(bench, pay, { payee: STRANGER, amount: AMOUNT }),
    paymentCap: await refuses(bench, pay, { payee: PAYEES[0]!, amount: PAYMENT_CAP + AMOUNT }),
  };
  if (seen.payeeList !== claims.payeeList || seen.paymentCap !== claims.paymentCap) {
    throw new Error(`A set-up claims ${JSON.stringify(claims)} and enforces ${JSON.stringify(seen)}.`);
  }
  const most = await mostIn24Hours(bench, pay);
  return { gas: await gasOfSecond(bench, pay, payouts), mostIn24Hours: most };
}
