import {
  type Address,
  getTypesForEIP712Domain,
  type Hex,
  serializeTypedData,
  type TypedDataDefinition,
  verifyTypedData,
} from "viem";
import { followSent, positionOf } from "../../../chain/sent.ts";
import type { Call, Signer } from "../../../chain/signer.ts";
import { parseAddress, sameAddress } from "../../../core/address.ts";
import { InputError, UnavailableError } from "../../../core/errors.ts";
import { printable } from "../../../core/text.ts";
import { sleep } from "../../../core/time.ts";
import type { Connection } from "../../covenant/connection.ts";
import { type Baw, SIGN_IN } from "./baw-cli.ts";

const POLL_MS = 1_000;
/** The app gives its user five minutes to confirm. */
const MOST_POLLS = 330;
const SIMULATION_PASSED = "000000000";

export const isLocked = async (baw: Baw, binanceChainId: number): Promise<boolean> =>
  (await baw("wallet tx-lock", { binanceChainId })).status === "LOCKED";

async function poll<T>(ask: () => Promise<T | undefined | false>): Promise<T> {
  for (let polls = 0; polls < MOST_POLLS; polls++) {
    const answer = await ask();
    if (answer) return answer;
    await sleep(POLL_MS);
  }
  throw new UnavailableError(
    "BAW_LOCKED",
    "The wallet is still waiting on a request. Deal with it in the Binance app.",
  );
}

const notConfirmed = () =>
  new UnavailableError("BAW_NOT_CONFIRMED", "The request was not confirmed in the Binance app. Run this again.");

async function addressOn(baw: Baw, chainId: number): Promise<Address> {
  if ((await baw("wallet status")).status !== "CONNECTED") {
    throw new UnavailableError("BAW_SIGNED_OUT", `baw is signed out. ${SIGN_IN}`);
  }
  const { addresses } = await baw("wallet address");
  const found = addresses.find((row) => row?.binanceChainId === String(chainId));
  if (found) return parseAddress(found.address);
  throw new InputError("WRONG_CHAIN", `baw has no address on chain ${chainId}. Use a deployment on BSC.`);
}

/** Contract calls and signatures, which both need Developer Mode. The wallet chooses its own gas and nonce. */
export async function bawSigner({ node, chainId: binanceChainId }: Connection, baw: Baw): Promise<Signer> {
  const address = await addressOn(baw, binanceChainId);
  const unlocked = () => poll(async () => !(await isLocked(baw, binanceChainId)));

  async function send({ to, data, value = 0n }: Call & { value?: bigint }): Promise<Hex> {
    if (!to) throw new InputError("USAGE", "baw cannot create a contract. Sign with a key.");
    await unlocked();
    const look = followSent(node, address, await positionOf(node, address));
    const call = { binanceChainId, from: address, to, value: String(value), ...(data !== "0x" && { inputData: data }) };
    const { requestId, simulationResult } = await baw("contract-call preview", call);
    if (simulationResult.simulationCode !== SIMULATION_PASSED) {
      const said = printable(JSON.stringify(simulationResult)).slice(0, 200);
      throw new UnavailableError("BAW_REFUSED", `baw's simulation of the call failed (${said}). Run this again.`);
    }
    const { txHash } = await baw("contract-call execute", { requestId });
    if (txHash) return txHash;

    // It awaits a tap in the app, and baw never tells the hash. The chain does.
    await unlocked();
    const { receipts } = await look();
    const confirmed = receipts.find((receipt) => receipt.to && sameAddress(receipt.to, to));
    if (!confirmed) throw notConfirmed();
    return confirmed.transactionHash;
  }

  async function signTypedData(typed: TypedDataDefinition): Promise<Hex> {
    const types = { EIP712Domain: getTypesForEIP712Domain(typed), ...typed.types };
    const params = [address, serializeTypedData({ ...typed, types } as never)];
    const message = JSON.stringify({ method: "eth_signTypedData_v4", params });
    const { requestId } = await baw("sign-message preview", { binanceChainId, signType: "EIP712", message });
    const first = await baw("sign-message execute", { requestId });
    const { status, signature, signatureRecovery } =
      first.status === "PENDING_CONFIRMATION"
        ? await poll(async () => {
            const latest = await baw("sign-message result", { "order-id": first.orderId ?? "" });
            return latest.status !== "PENDING_CONFIRMATION" && latest;
          })
        : first;
    if (status !== "COMPLETED") throw notConfirmed();

    const v = 27 + (Number.parseInt(signatureRecovery ?? "", 16) % 27);
    const whole: Hex = `0x${signature?.replace(/^0x/, "").slice(0, 128)}${v.toString(16)}`;
    if (await verifyTypedData({ ...typed, address, signature: whole }).catch(() => false)) return whole;
    throw new UnavailableError("BAW_FAILED", "baw's signature is not the wallet's over this intent. Update baw.");
  }

  return { address, send, signTypedData };
}
