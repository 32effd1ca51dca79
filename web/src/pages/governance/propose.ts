import { useMutation } from "@tanstack/react-query";
import type { Connection } from "../../../../src/client/covenant/connection.ts";
import { type ChangeRequest, planChange } from "../../../../src/client/governance/changes.ts";
import { draftProposal, voteCall } from "../../../../src/client/governance/voting.ts";
import { useAsk } from "../../wallet/signing.tsx";

/** Makes a change as its holder can: a key signs it, and on a Safe or a timelock the first vote proposes it. */
export function usePropose(connection: Connection) {
  const ask = useAsk();
  return useMutation({
    async mutationFn(request: ChangeRequest) {
      const plan = await planChange(connection, request);
      const { title, role, holder, changes, notes } = plan;
      const lines = [...changes.map(({ text }) => text), ...notes];
      if (holder.kind === "key") {
        return ask({
          title,
          needs: { role: `the ${role}`, accounts: [holder.address] },
          plan: () => ({ lines, calls: [plan] }),
        });
      }
      const proposal = draftProposal(connection, plan);
      ask({
        title: `Propose: ${title}`,
        needs: holder.kind === "safe" ? { role: "a member of the council", accounts: holder.members } : undefined,
        plan: async (_, from) => ({
          lines: [
            ...lines,
            "This is your vote for it, and lists it under Governance. Nothing changes until it is executed.",
          ],
          calls: [await voteCall(connection, proposal, from)],
        }),
      });
    },
  });
}
