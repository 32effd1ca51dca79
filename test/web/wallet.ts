import { createWalletClient, http, numberToHex, parseGwei } from "viem";
import { onTestFinished } from "vitest";
import { sandboxAccount } from "../../src/sandbox/index.ts";

const DECLINED = 4001;

/**
 * Runs in the page. It has no key: like an extension, it passes each request out. With a name, it announces itself by
 * EIP-6963 instead of setting `window.ethereum`.
 */
export function provide(name) {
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
 * `next` is what it does with its next transaction: it "hangs" until `wake`, "speeds up", "declines" or "loses the
 * reply". `script` gives the same by the count of transactions that it has been asked for. `ask` answers the page.
 */
export function walletOn(sandbox, actor) {
  const account = sandboxAccount(actor);
  const client = createWalletClient({ account, chain: sandbox.connection.node.chain, transport: http(sandbox.url) });
  const wallet = { sent: [], next: undefined, script: {}, wake: undefined };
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
  let [chainId, accounts, asked] = [numberToHex(1), [], 0];
  const methods = {
    eth_chainId: () => chainId,
    eth_accounts: () => accounts,
    eth_requestAccounts: () => (accounts = [account.address]),
    wallet_switchEthereumChain: ([wanted]) => void ({ chainId } = wanted),
    personal_sign: ([raw]) => account.signMessage({ message: { raw } }),
    eth_signTypedData_v4: ([, json]) => account.signTypedData(JSON.parse(json)),
    async eth_sendTransaction([{ to, data, gas, value = 0 }]) {
      if (Number(chainId) !== sandbox.deployment.chainId) throw new Error("The wallet is on another chain.");
      const manner = wallet.script[asked++] ?? wallet.next;
      const transaction = { to, data, gas: BigInt(gas), value: BigInt(value) };
      wallet.next = undefined;
      if (manner === "declines") throw Object.assign(new Error("User rejected."), { code: DECLINED });
      wallet.sent.push({ to, data });
      if (manner === "hangs") await new Promise((wake) => (wallet.wake = wake));
      const hash = await (manner === "speeds up" ? spedUp(transaction) : client.sendTransaction(transaction));
      if (manner === "loses the reply") throw new Error("Failed to fetch");
      return hash;
    },
  };
  async function ask({ method, params }) {
    if (!methods[method]) return { error: { code: 4200, message: "Unsupported method." } };
    try {
      return { result: await methods[method](params) };
    } catch ({ code, message }) {
      return { error: { code: code === DECLINED ? code : -32603, message } };
    }
  }
  return { wallet, ask };
}

export async function injectWallet(page, sandbox, actor, name) {
  const { wallet, ask } = walletOn(sandbox, actor);
  const exposed = await page.exposeFunction("askWallet", ask);
  const script = await page.addInitScript(provide, name);
  for (const added of [exposed, script]) onTestFinished(() => added.dispose());
  return wallet;
}
