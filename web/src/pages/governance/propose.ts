import { useMutation } from "@tanstack/react-query";
import { type ChangeRequest, type Connection, Governance } from "../../../../src/browser.ts";
import { type Matter, useAsk } from "../../wallet/signing.tsx";

/** A change as its holder can make it: a key signs it, and on a Safe or a timelock the first vote proposes it. */
export async function matterFor(connection: Connection, request: ChangeRequest): Promise<Matter> {
  const plan = await Governance.plan(connection, request);
  const { title, role, holder, changes, notes } = plan;
  const lines = [...changes.map(({ text }) => text), ...notes];
  if (holder.kind === "key") {
    return {
      title,
      needs: { role: `the ${role}`, accounts: [holder.address] },
      plan: () => ({ lines, calls: plan.transactions }),
    };
  }
  const proposal = await Governance.propose(connection, plan);
  return {
    title: `Propose: ${title}`,
    needs: holder.kind === "safe" ? { role: "a member of the council", accounts: holder.members } : undefined,
    plan: async (_, from) => ({
      lines: [
        ...lines,
        "This is your vote for it, and lists it under Governance. Nothing changes until it is executed.",
      ],
      calls: (await Governance.planStep(connection, "vote", proposal, from)).transactions,
    }),
  };
}

export function usePropose(connection: Connection) {
  const ask = useAsk();
  return useMutation({ mutationFn: async (request: ChangeRequest) => ask(await matterFor(connection, request)) });
}
