// A Covenant from the shipped bytecode, with every limit on, and the intents that the benchmark sends to it.
import { type Address, type Hex, parseEventLogs, zeroAddress, zeroHash } from "viem";
import { type Artifact, linked } from "../../src/chain/artifact.ts";
import { Controls } from "../../src/chain/generated/Controls.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { Grants } from "../../src/chain/generated/Grants.ts";
import { Mandates } from "../../src/chain/generated/Mandates.ts";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { Signatures } from "../../src/chain/generated/Signatures.ts";
import { Trades } from "../../src/chain/generated/Trades.ts";
import { Wallets } from "../../src/chain/generated/Wallets.ts";
import { compareAddresses } from "../../src/core/address.ts";
import type { Entry } from "../../src/core/entry.ts";
import type { Header, Payment, Payout } from "../../src/core/intent.ts";
import { decodeEntry } from "../../src/core/record.ts";
import { type MandateTerms, RIGHTS, TOKEN_KINDS } from "../../src/core/terms.ts";
import { AGENT, type Bench, DAILY_CAP, fund, OWNER, PAYEES, PAYMENT_CAP } from "./method.ts";
import { addressOf, calldata, type Contract, DAY, hashOf, type Receipt, type Rig, START } from "./rig.ts";

export const UPDATER = addressOf("updater");
const EXPIRY = START + 90 * DAY;
const BUDGET = 50_000n * 10n ** 6n;
const EVERY_RIGHT = Object.values(RIGHTS).reduce((all, right) => all | right, 0);

const dollars = (amount: bigint): bigint => amount / 10n ** 12n;

export function entryOf({ logs }: Receipt): Entry {
  const [recorded] = parseEventLogs({ abi: Covenant.abi, eventName: "Recorded", logs });
  if (!recorded) throw new Error("The transaction recorded nothing.");
  return decodeEntry(recorded.args);
}

export interface Agent {
  key: Address;
  grant: number;
}

export class Deployment {
  /** The holder of the first root grant. */
  readonly agent: Agent = { key: AGENT, grant: 1 };
  readonly rig: Rig;
  readonly covenant: Contract;
  readonly oracle: Contract;
  readonly vault: Address;
  readonly token: Contract;

  private constructor(rig: Rig, covenant: Contract, oracle: Contract, vault: Address, token: Contract) {
    [this.rig, this.covenant, this.oracle, this.vault, this.token] = [rig, covenant, oracle, vault, token];
  }

  static async create({ rig, token }: Bench): Promise<Deployment> {
    const addresses: Record<string, Address> = {};
    const libraries: Artifact[] = [Signatures, Trades, Wallets, Grants, Mandates, Controls];
    for (const library of libraries) {
      const { address } = await rig.deploy({ abi: [], bytecode: linked(library, addresses) });
      addresses[library.contractName] = address;
    }
    const oracle = await rig.deploy(Oracle, UPDATER);
    const code = { abi: Covenant.abi, bytecode: linked(Covenant, addresses) };
    const covenant = await rig.deploy(code, OWNER, oracle.address);

    const deployment = new Deployment(rig, covenant, oracle, await rig.read(covenant, "vault"), token);
    await fund(deployment, deployment.vault);
    await deployment.classify(token.address, "stablecoin");
    await deployment.setMandate();
    await deployment.issue(AGENT);
    return deployment;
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
