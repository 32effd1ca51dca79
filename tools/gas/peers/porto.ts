// A Porto session key that calls its account directly, which costs less than going through the Orchestrator.
import { type Abi, encodeAbiParameters, encodePacked, type Hex, pad, parseAbiParameters, zeroAddress } from "viem";
import { AGENT, DAILY_CAP, fund, OWNER } from "../method.ts";
import { accountOf, calldata, type Code } from "../rig.ts";
import { delegateCode, type Peer, published, TRANSFER, transferOf } from "./peer.ts";

const SECP256K1 = 2;
const PERIOD_DAY = 2;
/** ERC-7821's batch of calls, with data to authorise it. */
const MODE = pad("0x01000000000078210001", { dir: "right" });
const EXECUTION = parseAbiParameters("(address to, uint256 value, bytes data)[], bytes");

function code(name: string): Code {
  const path = `./node_modules/porto/dist/core/internal/_generated/contracts/${name}.js`;
  const { abi, code: bytecode } = published<{ abi: Abi; code: Hex }>(path);
  return { abi, bytecode };
}

export const porto: Peer = {
  system: "porto",
  setUps: [{ variant: "", enforces: "daily cap", listed: 0 }],

  async deploy(bench) {
    const { rig, token } = bench;
    const orchestrator = await rig.deploy(code("Orchestrator"));
    const implementation = await rig.deploy(code("IthacaAccount"), orchestrator.address);
    const proxy = await rig.deploy(code("EIP7702Proxy"), implementation.address, zeroAddress);
    await delegateCode(rig, OWNER, proxy.address);
    await fund(bench, OWNER);

    const account = { ...implementation, address: OWNER };
    const key = { expiry: 0, keyType: SECP256K1, isSuperAdmin: false, publicKey: pad(AGENT) };
    const keyHash = await rig.read<Hex>(account, "hash", key);
    await rig.send(OWNER, account, "authorize", key);
    await rig.send(OWNER, account, "setCanExecute", keyHash, token.address, TRANSFER, true);
    await rig.send(OWNER, account, "setSpendLimit", keyHash, token.address, PERIOD_DAY, DAILY_CAP);

    return async (payouts) => {
      const calls = payouts.map((payout) => ({ to: token.address, value: 0n, data: transferOf(payout) }));
      // Always sequence 0: Porto's own client picks a random one, which pays for a new slot each time.
      const nonce = await rig.read<bigint>(account, "getNonce", 0);
      const signature = await accountOf("agent").sign({ hash: await rig.read(account, "computeDigest", calls, nonce) });
      const authorisation = encodePacked(["uint256", "bytes", "bytes32", "bool"], [nonce, signature, keyHash, false]);
      const execution = encodeAbiParameters(EXECUTION, [calls, authorisation]);
      return rig.attempt(AGENT, OWNER, calldata(account, "execute", MODE, execution));
    };
  },
};
