// A Safe keeps no list of proposals, so those drafted or opened here stay in this browser. Votes are on chain.
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import type { Connection } from "../../../../src/client/connection.ts";
import {
  type ChangeRequest,
  draftProposal,
  planChange,
  type Proposal,
  proposalId,
  proposalSchema,
} from "../../../../src/client/governance/index.ts";
import { useAsk } from "../../wallet/signing.tsx";

const prefixOf = ({ chainId, covenant }: Connection): string => `covenant proposal ${chainId} ${covenant} `;

function stored(connection: Connection): Proposal[] {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefixOf(connection)));
  return keys.toSorted().map((key) => proposalSchema.parse(JSON.parse(localStorage.getItem(key)!)));
}

export function useDrafts(connection: Connection) {
  const queries = useQueryClient();
  const keyOf = (proposal: Proposal) => prefixOf(connection) + proposalId(proposal);
  const refresh = () => queries.invalidateQueries({ queryKey: ["drafts"] });
  return {
    query: useQuery({ queryKey: ["drafts"], queryFn: () => stored(connection) }),
    /** Two copies of a proposal may carry different members' signatures, so both sets are kept. */
    keep(proposal: Proposal) {
      const copies = [...stored(connection).filter((one) => keyOf(one) === keyOf(proposal)), proposal];
      const signatures = [...new Set(copies.flatMap((one) => (one.kind === "safe" ? one.signatures : [])))];
      const merged = proposalSchema.parse(proposal.kind === "safe" ? { ...proposal, signatures } : proposal);
      localStorage.setItem(keyOf(proposal), JSON.stringify(merged));
      return refresh();
    },
    drop: (proposal: Proposal) => (localStorage.removeItem(keyOf(proposal)), refresh()),
  };
}

/** Makes a change as its holder can: a key signs it at once, and a Safe or a timelock gets a proposal. */
export function usePropose(connection: Connection) {
  const ask = useAsk();
  const { keep } = useDrafts(connection);
  return useMutation({
    async mutationFn(request: ChangeRequest) {
      const plan = await planChange(connection, request);
      const { title, role, holder, changes, notes } = plan;
      if (holder.kind !== "key") {
        await keep(draftProposal(connection, plan));
        location.hash = "#/governance";
        return;
      }
      const lines = [...changes.map(({ text }) => text), ...notes];
      ask({
        title,
        needs: { role: `the ${role}`, accounts: [holder.address] },
        plan: () => ({ lines, calls: [plan] }),
      });
    },
  });
}
