// From a grant to a running agent: its key, its gas and its MCP config.
import type { Address, Hex } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { Gas, type GrantStatus } from "../../../../src/browser.ts";
import { InputError } from "../../../../src/core/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { download } from "../../site/files.ts";
import { useLackingCoin } from "../../site/queries.ts";
import { Code } from "../../ui/layout.tsx";
import { Notice } from "../../ui/states.tsx";
import { Action } from "../../wallet/signing.tsx";

/** In memory only: a key is never written to the browser's storage. */
const madeHere = new Map<Address, Hex>();

export const isMadeHere = (address: Address): boolean => madeHere.has(address);

/** What was typed, or where nothing was, the address of a new key. */
export function keyFrom(typed: string): string {
  if (typed.trim()) return typed.trim();
  const key = generatePrivateKey();
  madeHere.set(privateKeyToAddress(key), key);
  return privateKeyToAddress(key);
}

export function McpConfig({ grant }: { grant: GrantStatus }) {
  const { covenant, rpc } = useSite().deployment;
  const key = madeHere.get(grant.key);
  const args = ["mcp", "--covenant", covenant, ...rpc.flatMap((url) => ["--rpc", url]), "--allow-spend"];
  const env = { COVENANT_AGENT_KEY: key ?? `the private key of ${grant.key}` };
  const json = JSON.stringify({ mcpServers: { covenant: { command: "covenant", args, env } } }, null, 2);
  return (
    <div className="space-y-2">
      {key && (
        <Notice tone="warn" title="Save this now">
          It holds the agent's new key, which is gone once this page is reloaded. If you lose it, replace the key under
          Agents.
        </Notice>
      )}
      <p className="aside">
        Put this in the settings of the agent's MCP host, on a machine that has <code>covenant</code> installed.
      </p>
      <Code>{json}</Code>
      <button className="button" onClick={() => download("mcp.json", "application/json", `${json}\n`)}>
        Download the config
      </button>
    </div>
  );
}

/** Nothing where the key has enough. */
export function GasFor({ status, holder: { key, name } }: PageProps & { holder: Pick<GrantStatus, "key" | "name"> }) {
  const lacking = useLackingCoin(status, key);
  if (!lacking) return null;
  return (
    <div className="flex flex-wrap items-center gap-2">
      <Notice tone="warn">Its key has too little {lacking} to pay for transactions.</Notice>
      <Action
        title={`Send gas to ${name}`}
        plan={async (connection, from) => {
          const request = { keys: [key] };
          const { coin, transfers } = await Gas.planTopUp(connection, from, request);
          if (transfers.length === 0)
            throw new InputError("NOTHING_TO_DO", "It has enough, or is the account that signs.");
          return {
            lines: transfers.map(({ amount, to }) => `Send about ${amount} ${coin} to ${to}, for 100 transactions.`),
            calls: [],
            send: (signer, options) => Gas.topUp(connection, signer, request, options),
          };
        }}
      >
        Send gas
      </Action>
    </div>
  );
}
