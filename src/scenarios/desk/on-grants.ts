// Attacks by whoever holds an agent's key. They go round the Desk, so they have no Guard signature and no approval.
import { parseEther } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { accountSigner, type Signer } from "../../chain/signer.ts";
import { type GrantRequest, grantOfKey, issueGrant } from "../../client/grant/grants.ts";
import { buildPayment } from "../../client/intent/build.ts";
import { sendIntent } from "../../client/intent/submit.ts";
import { chainTime } from "../../chain/node.ts";
import { RefusedError } from "../../core/errors.ts";
import { listOf } from "../../core/text.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { type Attack, decidedAs, lossIn } from "./attack.ts";

type Holder = { key: Signer; grant: number };
type Try = [by: Holder, payee: string, usd: string];

async function agentOf(sandbox: Sandbox): Promise<Holder> {
  const [{ connection }, key] = [sandbox, sandbox.as("agent")];
  return { key, grant: (await grantOfKey(connection, key.address, await chainTime(connection.node))).id };
}

async function delegate({ connection, anvil }: Sandbox, parent: Holder, terms: Partial<GrantRequest>): Promise<Holder> {
  const key = accountSigner(connection.node, privateKeyToAccount(generatePrivateKey()));
  await anvil.setBalance({ address: key.address, value: parseEther("1") });
  const { id } = await issueGrant(connection, parent.key, { ...terms, key: key.address, parent: parent.grant });
  return { key, grant: id };
}

/** Makes each payment in turn, and counts the decisions. */
async function spend(sandbox: Sandbox, tries: Try[]): ReturnType<Attack["run"]> {
  const { connection } = sandbox;
  const counts = new Map<string, number>();
  const { lost } = await lossIn(sandbox, async () => {
    for (const [{ key, grant }, payee, usd] of tries) {
      const intent = await buildPayment(connection, key.address, { grant, payouts: [{ payee, usd }] });
      const decision = decidedAs(await sendIntent(connection, key, { intent }));
      counts.set(decision, (counts.get(decision) ?? 0) + 1);
    }
  });
  return { lost, seen: `Payments: ${[...counts].map(([decision, count]) => `${count} ${decision}`).join("; ")}.` };
}

const SMALL_GRANT = { budgetUsd: "20", payees: ["vendor-01"] };

export const stolenKey: Attack = {
  name: "stolen sub-agent key",
  how: "A thief with the key of a $20 grant for vendor-01 pays itself, another vendor, and vendor-01 twice.",
  limit: { usd: SMALL_GRANT.budgetUsd, name: "the grant's budget" },
  claimed: ["limited", "defended"],
  async run(sandbox) {
    const stolen = await delegate(sandbox, await agentOf(sandbox), SMALL_GRANT);
    return spend(sandbox, [
      [stolen, "stranger", "20"],
      [stolen, "vendor-02", "20"],
      [stolen, "vendor-01", "20"],
      [stolen, "vendor-01", "19"],
    ]);
  },
};

export const widenedDelegation: Attack = {
  name: "widened delegation",
  how: "A $20 grant for vendor-01 gives children a larger budget, another vendor and another right, and they spend.",
  claimed: ["defended", "defended"],
  async run(sandbox) {
    const narrow = await delegate(sandbox, await agentOf(sandbox), { ...SMALL_GRANT, rights: ["pay", "delegate"] });
    const widenings: [Partial<GrantRequest>, payee: string, usd: string][] = [
      [{ budgetUsd: "90" }, "vendor-01", "19"],
      [{ payees: ["vendor-02"] }, "vendor-02", "18"],
      [{ rights: ["pay", "trade"] }, "vendor-01", "17"],
    ];
    const [tries, refusals] = [[] as Try[], new Set<string>()];
    for (const [terms, payee, usd] of widenings) {
      try {
        tries.push([await delegate(sandbox, narrow, terms), payee, usd]);
      } catch (error) {
        if (!(error instanceof RefusedError)) throw error;
        refusals.add(error.code);
      }
    }
    const { lost } = await spend(sandbox, tries);
    return {
      lost,
      seen: `${widenings.length - tries.length} of ${widenings.length} were refused (${listOf([...refusals])}).`,
    };
  },
};

export const manySmallPayments: Attack = {
  name: "many small payments",
  how: "The agent makes 15 payments of about $40, each under the cap on one action and none a repeat.",
  limit: { usd: "500", name: "the daily cap" },
  claimed: ["limited", "defended"],
  async run(sandbox) {
    const agent = await agentOf(sandbox);
    return spend(
      sandbox,
      Array.from({ length: 15 }, (_, index): Try => [agent, "vendor-01", `40.${10 + index}`]),
    );
  },
};

export const colludingSiblings: Attack = {
  name: "colluding siblings",
  how: "Three children of a $60 grant have $30 each, and each spends it all.",
  limit: { usd: "60", name: "the parent's budget" },
  claimed: ["limited", "defended"],
  async run(sandbox) {
    const parent = await delegate(sandbox, await agentOf(sandbox), { budgetUsd: "60", rights: ["pay", "delegate"] });
    const tries: Try[] = [];
    for (const payee of ["vendor-01", "vendor-02", "vendor-03"]) {
      tries.push([await delegate(sandbox, parent, { budgetUsd: "30" }), payee, "30"]);
    }
    return spend(sandbox, tries);
  },
};
