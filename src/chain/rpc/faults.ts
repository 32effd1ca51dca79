/** Why an endpoint gave no result, in the words that a report uses. Its own words may hold a key. */
export const FAULTS = {
  throttled: "rate-limits",
  batch: "refuses batches of",
  tooWide: "limits the size of",
  pruned: "has pruned what is needed for",
  lagging: "is behind for",
  unsupported: "refuses",
  reverted: "sees a revert in",
  timeout: "times out on",
  down: "gives no answer to",
  broken: "gives an error or nonsense for",
  empty: "has nothing for",
} as const;

export type Fault = keyof typeof FAULTS;

export interface Failure {
  fault: Fault;
  message?: string;
  /** The JSON-RPC error, where the reply had one. */
  error?: { code: number; message: string; data?: unknown };
  retryAfterMs?: number;
}

// Providers reuse error codes for opposite things, so only the words count. The first match wins.
const WORDINGS: [RegExp, Fault][] = [
  // A contract's own words follow, and may be any.
  [/^execution reverted/i, "reverted"],
  [/\bbatch\b/i, "batch"],
  [/beyond current head|unknown block|^(header|block) not found|indexing is in progress/i, "lagging"],
  [/rate.?limit|too many requests|compute units|usage limit|request limit/i, "throttled"],
  [/\brange|too many logs|too big|response size|more than \d+ results|^timeout/i, "tooWide"],
  [/prun|archive|missing trie node|historical state|^not supported|BlockOutOfRange/i, "pruned"],
  [/not supported|unsupported|does not exist|not found|not allowed|disabled|forbidden|unauthorized/i, "unsupported"],
  [/revert|EVM error|invalid opcode/i, "reverted"],
];

const BY_STATUS: Record<number, Fault | undefined> = {
  401: "unsupported",
  403: "unsupported",
  413: "tooWide",
  429: "throttled",
};

export function classify(method: string, message: string, status = 200): Fault {
  // BNB Chain's own nodes say this of log queries, which they have switched off.
  if (/^limit exceeded$/i.test(message)) return method === "eth_getLogs" ? "unsupported" : "throttled";
  return WORDINGS.find(([wording]) => wording.test(message))?.[1] ?? BY_STATUS[status] ?? "broken";
}
