// What the attacks share. They write their own intents and calls, since an attacker would skip the client's checks.
import assert from "node:assert/strict";
import { type Address, parseUnits, zeroHash } from "viem";
import { rethrowExplained } from "../../chain/failures.ts";
import { chainTime, presentOf } from "../../chain/node.ts";
import type { Call } from "../../chain/signer.ts";
import { receiptOf } from "../../chain/transact.ts";
import { covenantCall, send } from "../../client/covenant/connection.ts";
import type { RecordedDecision } from "../../client/record/entries.ts";
import { grantOfKey } from "../../client/grant/grants.ts";
import { approveCall } from "../../client/hold/holds.ts";
import { type Submission, sendIntent } from "../../client/intent/submit.ts";
import { compareAddresses } from "../../core/address.ts";
import { parseUsd, sum } from "../../core/amounts.ts";
import { type Intent, type Payment, sortedAndMerged } from "../../core/intent.ts";
import { outcomeOf, type Reason } from "../../core/reasons.ts";
import type { MandateTerms } from "../../core/terms.ts";
import { DAY } from "../../core/time.ts";
import type { Actor } from "../../sandbox/cast.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { moved, type Scene, type Stage } from "../story.ts";

export const usd = (dollars: number): bigint => parseUsd(String(dollars));

/** Base units of a stablecoin with 18 decimals. */
export const coins = (dollars: number): bigint => parseUnits(String(dollars), 18);

export const ascending = (addresses: readonly Address[]): Address[] => addresses.toSorted(compareAddresses);

type Basket = Partial<Record<Actor, number>>;

export class Arena {
  readonly sandbox: Sandbox;
  readonly connection: Sandbox["connection"];
  readonly usdt: Address;
  /** The agent's root grant. */
  readonly grant: number;
  /** Far above any that the story has used. */
  #nonce = 1_000_000;

  constructor(sandbox: Sandbox, grant: number) {
    this.sandbox = { ...sandbox, deployment: structuredClone(sandbox.deployment) };
    this.connection = sandbox.connection;
    this.usdt = sandbox.deployment.tokens.USDT as Address;
    this.grant = grant;
  }

  /** Counts another holder's or token's balances among those that are checked. */
  watch(book: "accounts" | "tokens", name: string, address: Address): void {
    this.sandbox.deployment[book][name] = address;
  }

  addressOf(actor: Actor): Address {
    return this.sandbox.as(actor).address;
  }

  async send(actor: Actor, call: Call): Promise<void> {
    await send(this.connection, this.sandbox.as(actor), call);
  }

  submit(actor: Actor, submission: Submission): Promise<RecordedDecision> {
    return sendIntent(this.connection, this.sandbox.as(actor), submission);
  }

  approve(intent: Intent): Promise<void> {
    return this.send("owner", approveCall(this.connection, intent));
  }

  async amend(change: (mandate: MandateTerms) => Partial<MandateTerms>, governor: Actor = "owner"): Promise<void> {
    const mandate = await this.connection.read.mandate();
    await this.send(governor, covenantCall(this.connection, "setMandate", [{ ...mandate, ...change(mandate) }]));
  }

  async payment(basket: Basket, { grant = this.grant, token = this.usdt } = {}): Promise<Payment> {
    const [{ terms }, now] = await Promise.all([this.connection.read.status(), chainTime(this.connection.node)]);
    const payouts = Object.entries(basket).map(([payee, dollars]) => ({
      payee: this.addressOf(payee as Actor),
      amount: coins(dollars),
    }));
    return {
      header: { grant, nonce: this.#nonce++, deadline: now + DAY, mandateVersion: terms.version, evidence: zeroHash },
      token,
      payouts: sortedAndMerged(payouts),
    };
  }

  async spent(): Promise<bigint> {
    return (await this.connection.read.usage())[0].spent;
  }

  /** Runs `act`, and checks that it moved exactly these balances: by default none. */
  async moves<T>(act: () => Promise<T>, expected: Record<string, bigint> = {}): Promise<T> {
    const { result, changes } = await moved(this.sandbox, act);
    assert.deepEqual(changes, expected);
    return result;
  }

  /** The intent is recorded as denied or held for exactly these reasons, and nothing moves or is charged. */
  async stops(reasons: Reason[], actor: Actor, submission: Submission, connection = this.connection): Promise<string> {
    const before = await this.spent();
    const entry = await this.moves(() => sendIntent(connection, this.sandbox.as(actor), submission));
    assert.deepEqual([entry.reasons, await this.spent()], [reasons, before]);
    return `${outcomeOf(reasons)}: ${reasons.join(", ")}`;
  }

  /** The intent pays its basket in USDT, and nothing else moves. */
  async pays(basket: Basket, actor: Actor, submission: Submission): Promise<void> {
    await this.moves(() => this.submit(actor, submission), payoutsOf(basket));
  }

  /** What a call from any address would revert with, in the library's words. */
  revertOf(from: Address, call: Call & { gas?: bigint }): Promise<string> {
    const { node } = this.connection;
    return node
      .call({ ...call, account: from, ...presentOf(node) })
      .catch(rethrowExplained)
      .then(() => "It did not revert.", String);
  }

  /** Each call is really mined, reverts with `error`, and moves nothing. */
  async reverts(error: string | RegExp, actor: Actor, ...calls: (Call & { gas?: bigint })[]): Promise<string> {
    const signer = this.sandbox.as(actor);
    await this.moves(async () => {
      for (const call of calls) {
        assert.match(await this.revertOf(signer.address, call), new RegExp(error));
        const { status } = await receiptOf(this.connection.node, await signer.send({ gas: 3_000_000n, ...call }));
        assert.equal(status, "reverted");
      }
    });
    return `reverts: ${typeof error === "string" ? error : error.source.replace(".*", " ")}`;
  }
}

/** The changes of balance that paying a basket makes. */
export function payoutsOf(basket: Basket, symbol = "USDT"): Record<string, bigint> {
  const paid = Object.entries(basket).map(([payee, dollars]) => [`${payee} ${symbol}`, coins(dollars)] as const);
  return { ...Object.fromEntries(paid), [`vault ${symbol}`]: -sum(paid.map(([, amount]) => amount)) };
}

/** A scene that starts a week on, at the same hour, so that nothing spent or paid before it counts. */
export const attackScene = (title: string, play: (arena: Arena, step: Stage["step"]) => Promise<void>): Scene => ({
  title,
  chapter: "Attackers try their luck",
  aside: true,
  tabulated: true,
  async play({ sandbox, step }) {
    const now = (await chainTime(sandbox.connection.node)) + 7 * DAY;
    await sandbox.warpTo(now);
    const { id } = await grantOfKey(sandbox.connection, sandbox.as("agent").address, now);
    await play(new Arena(sandbox, id), step);
  },
});
