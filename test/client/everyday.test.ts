import { expect, test } from "vitest";
import { Trade } from "../../src/index.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();

test("a stock is bought by its company's name, and `withdraw all` says that it stays in the Vault", async () => {
  const { fill } = await Trade.send(sandbox.connection, sandbox.as("agent"), {
    side: "buy",
    token: "nvidia",
    usd: "5",
  });
  expect(fill.tokenOut).toBe("NVDAB");
  expect(await sandbox.cli(["withdraw", "all"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Withdrew 9995 USDT"),
    stderr: expect.stringContaining(`The Vault still holds ${fill.amountOut} NVDAB.`),
  });
});
