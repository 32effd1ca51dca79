// The real `covenant gateway`, and a crowd of agents with no gas who call it all at once.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { type Address, erc20Abi, formatUnits, keccak256, stringToHex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { tokenStore } from "../../mcp-server/gateway/tokens.ts";
import { writeJson } from "../../src/files/index.ts";
import { Grant, Mandate } from "../../src/index.ts";
import type { Sandbox } from "../../src/sandbox/index.ts";
import { BARE_ENV, BIN } from "./cli.ts";

export async function spawnGateway(cwd: string, args: string[] = [], env = {}) {
  const child = spawn(process.execPath, [BIN, "gateway", "--json", "--port", "0", ...args], {
    cwd,
    env: { ...BARE_ENV, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const [printed] = await Promise.race([once(child.stdout, "data"), exited]);
  const { url, error } = JSON.parse(String(printed));
  if (!url) throw new Error(`The gateway did not start: ${error?.message}`);
  return { url: url as string, stop: () => (child.kill(), exited) };
}

export const tokensIn = (cwd: string) => tokenStore(join(cwd, ".covenant/gateway"));

export async function callGateway(
  url: string,
  route: string,
  { token = "", body = undefined as unknown, headers = {} } = {},
) {
  const [method, path] = route.split(" ");
  const response = await fetch(url + path, {
    method,
    headers: { ...(token && { Authorization: `Bearer ${token}` }), ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  return { status: response.status, headers: response.headers, json: JSON.parse(await response.text()) };
}

export const usdtOf = async ({ connection, deployment }: Sandbox, owner: Address): Promise<string> =>
  formatUnits(
    await connection.node.readContract({
      address: deployment.tokens.USDT!,
      abi: erc20Abi,
      functionName: "balanceOf",
      args: [owner],
    }),
    18,
  );

/** Keys that have never held a coin, each with a grant and a token. `env` hands them to a gateway that runs in `cwd`. */
export async function hireAgents(sandbox: Sandbox, cwd: string, count: number) {
  const { connection, deployment } = sandbox;
  await Mandate.apply(connection, sandbox.as("owner"), await Mandate.amend(connection, "At most 500 actions a day."));
  writeJson(join(cwd, "crowd.json"), deployment);
  const agents = [];
  for (let index = 1; index <= count; index++) {
    const key = keccak256(stringToHex(`an agent with no gas, number ${index}`));
    const account = privateKeyToAccount(key);
    await Grant.issue(connection, sandbox.as("owner"), { key: account.address, budgetUsd: "200" });
    const { token } = tokensIn(cwd).issue(connection, `bot${index}`, account.address);
    agents.push({ account, token, variable: [`COVENANT_BOT${index}_KEY`, key] });
  }
  const env = Object.fromEntries(agents.map(({ variable }) => variable));
  return { agents, env, args: ["--deployment", "crowd.json"] };
}

/** Payment number n is of n cents, so the payee's balance shows any that is lost or paid twice. */
export const payAtOnce = (url: string, agents: { token: string }[], count: number) =>
  Promise.all(
    Array.from({ length: count }, (_, index) =>
      callGateway(url, "POST /v1/payments", {
        token: agents[index % agents.length]!.token,
        headers: { "Idempotency-Key": `payment ${index}` },
        body: { payouts: [{ payee: "vendor-01", usd: formatUnits(BigInt(index + 1), 2) }] },
      }),
    ),
  );

export const sumOfPayments = (count: number): string => formatUnits(BigInt((count * (count + 1)) / 2), 2);
