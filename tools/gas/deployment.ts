// A Covenant from the shipped bytecode, and the intents that the benchmark sends to it.
import { type Address, type Hex, parseEventLogs, zeroAddress, zeroHash } from "viem";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { CovenantWithSetup } from "../../src/chain/generated/CovenantWithSetup.ts";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { compareAddresses } from "../../src/core/address.ts";
import type { Entry } from "../../src/core/entry.ts";
import { rawConditions } from "../../src/core/enums.ts";
import type { Header, Payment, Payout } from "../../src/core/intent.ts";
import { decodeEntry } from "../../src/core/record.ts";
import { type Conditions, type MandateTerms, NO_CONDITIONS, RIGHTS, TOKEN_KINDS } from "../../src/core/terms.ts";
import { AGENT, type Bench, DAILY_CAP, fund, type Measured, OWNER, PAYEES, PAYMENT_CAP } from "./method.ts";
import {
  addressOf,
  calldata,
  type Contract,
  DAY,
  type Deployed,
  hashOf,
  type Receipt,
  type Rig,
  START,
} from "./rig.ts";
import type { SharedCode } from "./shared.ts";

export const UPDATER = addressOf("updater");
const EXPIRY = START + 90 * DAY;
const BUDGET = 50_000n * 10n ** 6n;
const EVERY_RIGHT = Object.values(RIGHTS).reduce((all, right) => all | right, 0);

export const dollars = (amount: bigint): bigint => amount / 10n ** 12n;

export function entryOf({ logs }: Receipt): Entry {
  const [recorded] = parseEventLogs({ abi: Covenant.abi, eventName: "Recorded", logs });
  if (!recorded) throw new Error("The transaction recorded nothing.");
  return decodeEntry(recorded.args);
}

export interface Agent {
  key: Address;
  grant: number;
}

export type Case = [name: string, enforces: string, run: (deployment: Deployment) => Promise<Measured>];

export class Deployment {
  /** The holder of the first root grant. */
  readonly agent: Agent = { key: AGENT, grant: 1 };
  readonly rig: Rig;
  readonly covenant: Contract;
  readonly oracle: Contract;
  readonly vault: Address;
  readonly token: Contract;
  /** The gas of the transaction that created it. */
  readonly creationGas: number;

  private constructor({ rig, token }: Bench, covenant: Deployed, oracle: Contract, vault: Address) {
    [this.rig, this.covenant, this.oracle, this.vault, this.token] = [rig, covenant, oracle, vault, token];
    this.creationGas = covenant.gas;
  }

  /** A funded Covenant, made in one transaction with these first calls. */
  static async create(bench: Bench, shared: SharedCode, calls: Hex[] = []): Promise<Deployment> {
    const { rig } = bench;
    const oracle = await rig.deploy(Oracle, UPDATER);
    const created = await rig.deploy(await shared.link(CovenantWithSetup), OWNER, oracle.address, calls);
    const covenant = { ...created, abi: Covenant.abi };
    const deployment = new Deployment(bench, covenant, oracle, await rig.read(covenant, "vault"));
    await fund(deployment, deployment.vault);
    return deployment;
  }

  /** With only the rules that every mandate has. */
  static async plain(bench: Bench, shared: SharedCode): Promise<Deployment> {
    const deployment = await Deployment.create(bench, shared);
    await deployment.classify(bench.token.address, "stablecoin");
    await deployment.setMandate();
    await deployment.issue(AGENT);
    return deployment;
  }

  setConditions(changes: Partial<Conditions>): Promise<Receipt> {
    return this.rig.send(OWNER, this.covenant, "setConditions", rawConditions({ ...NO_CONDITIONS, ...changes }));
  }

  classify(token: Address, kind: (typeof TOKEN_KINDS)[number]): Promise<Receipt> {
    return this.rig.send(OWNER, this.covenant, "classifyTokens", [{ token, kind: TOKEN_KINDS.indexOf(kind) }]);
  }

  setMandate({
    tokens = [this.token.address],
    payees = PAYEES,
    approvalAbove = dollars(PAYMENT_CAP),
    ...changes
  }: Partial<Omit<MandateTerms, "tokens"> & { tokens: Address[]; approvalAbove: bigint }> = {}): Promise<Receipt> {
    const mandate: MandateTerms = {
      limits: {
        perAction: dollars(PAYMENT_CAP),
        perDay: dollars(DAILY_CAP),
        total: BUDGET,
        approvalAbove,
        actionsPerDay: 500,
      },
      expiry: EXPIRY,
      repeatWindow: 0,
      oracleMaxAge: 900,
      payeesPerPayment: 4,
      guard: zeroAddress,
      guardRules: zeroHash,
      tokens: tokens
        .toSorted(compareAddresses)
        .map((token) => ({ token, slippageBps: 100, driftBps: 200, positionCap: BUDGET })),
      payees: payees.toSorted(compareAddresses),
      routers: [],
      ...changes,
    };
    return this.rig.send(OWNER, this.covenant, "setMandate", mandate);
  }

  /** A grant that reaches all of the mandate's payees and tokens, unless it is `scoped` to lists of its own. */
  async issue(key: Address, { parent, scoped }: { parent?: Agent; scoped?: boolean } = {}): Promise<Agent> {
    const scope = scoped
      ? { rights: RIGHTS.pay, payees: PAYEES, tokens: [this.token.address] }
      : { rights: EVERY_RIGHT, payees: [], tokens: [] };
    const terms = { key, budget: BUDGET, perAction: dollars(PAYMENT_CAP), expiry: EXPIRY, ...scope };
    const entry = entryOf(
      await this.rig.send(parent?.key ?? OWNER, this.covenant, "issueGrant", parent?.grant ?? 0, terms),
    );
    if (entry.kind !== "GrantIssued") throw new Error("No grant was issued.");
    return { key, grant: entry.id };
  }

  /** With the grant's lowest free nonce, as clients choose it. */
  async header({ grant }: Agent): Promise<Header> {
    const { terms } = await this.rig.read<{ terms: { version: number } }>(this.covenant, "status");
    const [{ nonceWord, nonceBits }] = await this.rig.read<[{ nonceWord: number; nonceBits: bigint }]>(
      this.covenant,
      "grantOf",
      grant,
    );
    const nonce = 64 * nonceWord + nonceBits.toString(2).replace(/^0$/, "").length;
    return { grant, nonce, deadline: this.rig.now + 600, mandateVersion: terms.version, evidence: hashOf("an order") };
  }

  async payment(payouts: Payout[], agent = this.agent): Promise<Payment> {
    return { header: await this.header(agent), token: this.token.address, payouts };
  }

  submit(from: Address, payment: Payment, guardPass: Hex = "0x"): Promise<Receipt> {
    return this.rig.attempt(from, this.covenant.address, calldata(this.covenant, "pay", payment, "0x", guardPass));
  }

  async pay(payouts: Payout[], agent = this.agent): Promise<Receipt> {
    return this.submit(agent.key, await this.payment(payouts, agent));
  }
}
