import type { ReactNode } from "react";
import type { DeskRequest, RequestState } from "../../../../src/desk/browser.ts";
import type { PageProps } from "../../site/context.ts";
import { Badge } from "../../ui/states.tsx";
import { ConnectButton } from "../../wallet/account.tsx";
import { useCast } from "../../wallet/actor.tsx";

export const nameIn = (items: DeskRequest["items"], item = "") => items.find(({ id }) => id === item)?.name ?? item;

export const StateBadge = ({ state }: { state: RequestState }) => <Badge>{state.replace("-", " ")}</Badge>;

/** Its children for the owner, and for anyone else a way to connect as the owner. */
export function OwnerOnly({ status, children }: PageProps & { children: ReactNode }) {
  return useCast().actor?.address === status.roles.owner ? (
    children
  ) : (
    <ConnectButton>Connect as the owner</ConnectButton>
  );
}
