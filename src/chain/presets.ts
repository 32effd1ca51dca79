import type { Address } from "viem";

/** Addresses are as their makers or third parties published them. `deploy` checks on chain those that it relies on. */
export interface Preset {
  chainId: number;
  /** Free public endpoints. Each has gaps, so name your own with `--rpc` where you have one. */
  rpc: string[];
  stablecoins?: Record<string, { address: Address; decimals: number }>;
  /** PancakeSwap V3's `SwapRouter`. */
  router?: Address;
  /** What the Binance Agentic Wallet's swaps go through. */
  bawRouter?: Address;
  /** ERC-8004. */
  identityRegistry: Address;
}

export const PRESETS = {
  bsc: {
    chainId: 56,
    rpc: [
      "https://bsc-dataseed.bnbchain.org",
      "https://bsc-rpc.publicnode.com",
      "https://bsc.rpc.blxrbdn.com",
      "https://rpc-bsc.48.club",
    ],
    stablecoins: {
      USDT: { address: "0x55d398326f99059fF775485246999027B3197955", decimals: 18 },
      USDC: { address: "0x8AC76a51cc950d9822D68b83fE1Ad97B32Cd580d", decimals: 18 },
    },
    router: "0x1b81D678ffb9C0263b24A97847620C99d213eB14",
    bawRouter: "0xb300000b72DEAEb607a12d5f54773D1C19c7028d",
    identityRegistry: "0x8004A169FB4a3325136EB29fA0ceB6D2e539a432",
  },
  "bsc-testnet": {
    chainId: 97,
    rpc: ["https://bsc-testnet-dataseed.bnbchain.org", "https://bsc-testnet-rpc.publicnode.com"],
    identityRegistry: "0x8004A818BFB912233c491871b3d84c89A494BD9e",
  },
  base: {
    chainId: 8453,
    rpc: ["https://mainnet.base.org", "https://base-rpc.publicnode.com"],
    stablecoins: { USDC: { address: "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913", decimals: 6 } },
    identityRegistry: "0x8004A169FB4a3325136EB29fA0ceB6D2e539a432",
  },
} satisfies Record<string, Preset>;

export type ChainName = keyof typeof PRESETS;

export const presetOf = (chainId: number): Preset | undefined =>
  Object.values(PRESETS).find((preset) => preset.chainId === chainId);
