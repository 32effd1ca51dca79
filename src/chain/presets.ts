export interface Preset {
  chainId: number;
  /** Free public endpoints. Each has gaps, so name your own with `--rpc` where you have one. */
  rpc: string[];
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
  },
  "bsc-testnet": {
    chainId: 97,
    rpc: ["https://bsc-testnet-dataseed.bnbchain.org", "https://bsc-testnet-rpc.publicnode.com"],
  },
} satisfies Record<string, Preset>;

export type ChainName = keyof typeof PRESETS;
