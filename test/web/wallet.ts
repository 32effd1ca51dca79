import { createWalletClient, http, numberToHex, parseGwei } from "viem";
import { onTestFinished } from "vitest";
import { sandboxAccount } from "../../src/sandbox/index.ts";

/** Runs in the page. It has no key: like an extension, it passes each request out. */
function provide(name) {
  const listeners = [];
  const provider = {
    on: (event, listener) => listeners.push({ event, listener }),
    removeListener: () => {},
    async request(request) {
      const { result, error } = await globalThis.askWallet(request);
      if (error) throw Object.assign(new Error(error.message), error);
      if (request.method === "wallet_switchEthereumChain") {
        for (const { event, listener } of listeners) if (event === "chainChanged") listener(request.params[0].chainId);
      }
      return result;
    },
  };
  if (!name) return void (globalThis.ethereum = provider);
  const detail = {
    provider,
    info: { name, uuid: "6f1c1f0e-6a57-4c0b-9a53-0d6f3a1b7c21", rdns: "example.wallet", icon: "data:," },
  };
  addEventListener("eip6963:requestProvider", () =>
    dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail })),
  );
}

/**
 * A stand-in for a browser wallet, after EIP-1193. It signs with its own key, and starts on Ethereum.
 * `next` is what it does with its next transaction: it "hangs" until `wake`, "speeds up" or "loses the reply".
 * With a name, it announces itself by EIP-6963 instead of setting `window.ethereum`.
 */
export async function injectWallet(page, sandbox, actor, name) {
  const account = sandboxAccount(actor);
  const client = createWalletClient({ account, chain: sandbox.connection.node.chain, transport: http(sandbox.url) });
  const wallet = { sent: [], declines: false, next: undefined, wake: undefined };
  /** The page is told the hash of an offer that is never mined. */
  async function spedUp(transaction) {
    const nonce = await sandbox.connection.node.getTransactionCount(account);
    await sandbox.anvil.setAutomine(false);
    const first = await client.sendTransaction({ ...transaction, nonce, gasPrice: parseGwei("10") });
    await client.sendTransaction({ ...transaction, nonce, gasPrice: parseGwei("20") });
    await sandbox.anvil.mine({ blocks: 1 });
    await sandbox.anvil.setAutomine(true);
    return first;
  }
  let [chainId, accounts] = [numberToHex(1), []];
  const methods = {
    eth_chainId: () => chainId,
    eth_accounts: () => accounts,
    eth_requestAccounts: () => (accounts = [account.address]),
    wallet_switchEthereumChain: ([wanted]) => void ({ chainId } = wanted),
    personal_sign: ([raw]) => account.signMessage({ message: { raw } }),
    async eth_sendTransaction([{ to, data, gas, value = 0 }]) {
      if (Number(chainId) !== sandbox.deployment.chainId) throw new Error("The wallet is on another chain.");
      const [manner, transaction] = [wallet.next, { to, data, gas: BigInt(gas), value: BigInt(value) }];
      wallet.next = undefined;
      wallet.sent.push({ to, data });
      if (manner === "hangs") await new Promise((wake) => (wallet.wake = wake));
      const hash = await (manner === "speeds up" ? spedUp(transaction) : client.sendTransaction(transaction));
      if (manner === "loses the reply") throw new Error("Failed to fetch");
      return hash;
    },
  };
  const exposed = await page.exposeFunction("askWallet", async ({ method, params }) => {
    if (!methods[method]) return { error: { code: 4200, message: "Unsupported method." } };
    if (wallet.declines && method === "eth_sendTransaction")
      return { error: { code: 4001, message: "User rejected." } };
    try {
      return { result: await methods[method](params) };
    } catch ({ message }) {
      return { error: { code: -32603, message } };
    }
  });
  const script = await page.addInitScript(provide, name);
  for (const added of [exposed, script]) onTestFinished(() => added.dispose());
  return wallet;
}
