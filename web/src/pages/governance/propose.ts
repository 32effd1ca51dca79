import { useMutation } from "@tanstack/react-query";
import { type ChangeRequest, type Connection, Governance } from "../../../../src/browser.ts";
import { useAsk } from "../../wallet/signing.tsx";

/** Makes a change as its holder can: a key signs it, and on a Safe or a timelock the first vote proposes it. */
export function usePropose(connection: Connection) {
  const ask = useAsk();
  return useMutation({
    async mutationFn(request: ChangeRequest) {
      const plan = await Governance.plan(connection, request);
      const { title, role, holder, changes, notes } = plan;
      const lines = [...changes.map(({ text }) => text), ...notes];
      if (holder.kind === "key") {
        return ask({
          title,
          needs: { role: `the ${role}`, accounts: [holder.address] },
          plan: () => ({ lines, calls: plan.transactions }),
        });
      }
      const proposal = await Governance.propose(connection, plan);
      ask({
        title: `Propose: ${title}`,
        needs: holder.kind === "safe" ? { role: "a member of the council", accounts: holder.members } : undefined,
        plan: async (_, from) => ({
          lines: [
            ...lines,
            "This is your vote for it, and lists it under Governance. Nothing changes until it is executed.",
          ],
          calls: (await Governance.planStep(connection, "vote", proposal, from)).transactions,
        }),
      });
    },
  });
}
