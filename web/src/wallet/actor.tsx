// Who signs: a browser wallet, or on the sandbox one of its unlocked accounts.
import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useState } from "react";
import {
  type Account,
  type Address,
  type Chain,
  createWalletClient,
  custom,
  type Transport,
  type WalletClient,
} from "viem";
import { createConfig, useConfig, useConnections, WagmiProvider } from "wagmi";
import { getWalletClient, switchChain } from "wagmi/actions";
import { injected } from "wagmi/connectors/injected";
import type { Connection } from "../../../src/browser.ts";
import { SANDBOX_CHAIN_ID } from "../../../src/chain/index.ts";
import { useStored } from "../site/stored.ts";

export interface Actor {
  address: Address;
  isUnlocked: boolean;
  /** A client on the Covenant's chain. A browser wallet is first asked to switch to it. */
  wallet(): Promise<WalletClient<Transport, Chain | undefined, Account>>;
}

interface Cast {
  actor?: Actor;
  /** The sandbox's unlocked accounts. Empty on any other chain. */
  unlocked: Address[];
  actAs: (address?: Address) => void;
}

const CastContext = createContext<Cast>({ unlocked: [], actAs: () => {} });

export const useCast = (): Cast => use(CastContext);

type Node = Connection["node"];

function CastProvider({ node, children }: { node: Node; children: ReactNode }) {
  const chainId = node.chain!.id;
  const config = useConfig();
  const [connected] = useConnections();
  const [stored, actAs] = useStored("sandbox account");
  const transport = custom(node, { retryCount: 0 });
  const { data: unlocked = [] } = useQuery({
    queryKey: ["unlocked", chainId],
    queryFn: () => createWalletClient({ transport }).getAddresses(),
    enabled: chainId === SANDBOX_CHAIN_ID,
    staleTime: "static",
  });

  const chosen = unlocked.find((address) => address === stored);
  const ofWallet: Actor | undefined = connected && {
    address: connected.accounts[0],
    isUnlocked: false,
    async wallet() {
      if (connected.chainId !== chainId) await switchChain(config, { chainId });
      return getWalletClient(config, { chainId });
    },
  };
  const ofSandbox: Actor | undefined = chosen && {
    address: chosen,
    isUnlocked: true,
    wallet: async () => createWalletClient({ account: chosen, chain: node.chain, transport }),
  };
  return <CastContext value={{ actor: ofSandbox ?? ofWallet, unlocked, actAs }}>{children}</CastContext>;
}

const configFor = (node: Node) =>
  createConfig({ chains: [node.chain!], connectors: [injected()], transports: { [node.chain!.id]: custom(node) } });

/** A snapshot has no node, and nobody signs. */
export function ActorProvider({ node, children }: { node?: Node; children: ReactNode }) {
  const [config] = useState(() => node && configFor(node));
  if (!node || !config) return children;
  return (
    <WagmiProvider config={config}>
      <CastProvider node={node}>{children}</CastProvider>
    </WagmiProvider>
  );
}
