// MetaMask's delegation framework.
import {
  type Abi,
  type Address,
  encodeAbiParameters,
  encodePacked,
  hashStruct,
  type Hex,
  maxUint256,
  pad,
  parseAbiParameters,
  toHex,
  zeroAddress,
  zeroHash,
} from "viem";
import type { Payout } from "../../../src/core/intent.ts";
import { AGENT, type Bench, DAILY_CAP, fund, OWNER, PAYEES, PAYMENT_CAP } from "../method.ts";
import { accountOf, addressOf, calldata, type Code, DAY, type Rig, START } from "../rig.ts";
import { delegateCode, type Peer, published, type SetUp, transferOf } from "./peer.ts";

interface MetaMaskSetUp extends SetUp {
  /** Who signs each link, from the root. */
  signers: string[];
  eip7702?: boolean;
}

interface Caveat {
  enforcer: Address;
  terms: Hex;
  /** Chosen for each payout, and not signed. */
  argsFor?: (payout: Payout) => Hex;
}

const TYPES = {
  Caveat: [
    { name: "enforcer", type: "address" },
    { name: "terms", type: "bytes" },
  ],
  Delegation: [
    { name: "delegate", type: "address" },
    { name: "delegator", type: "address" },
    { name: "authority", type: "bytes32" },
    { name: "caveats", type: "Caveat[]" },
    { name: "salt", type: "uint256" },
  ],
} as const;

const CAVEATS = "(address enforcer, bytes terms, bytes args)[] caveats";
const CHAIN = parseAbiParameters(
  `(address delegate, address delegator, bytes32 authority, ${CAVEATS}, uint256 salt, bytes signature)[]`,
);
const GROUPS = parseAbiParameters(`(${CAVEATS})[]`);
const CHOSEN_GROUP = parseAbiParameters("(uint256, bytes[])");
const ROOT_AUTHORITY = toHex(maxUint256);
/** Where the payee is in `transfer`'s calldata. */
const PAYEE_OFFSET = 4n;

const code = (name: string): Code => ({
  abi: published<Record<string, Abi>>("@metamask/delegation-abis")[name]!,
  bytecode: published<Record<string, Hex>>("@metamask/delegation-abis/bytecode")[name]!,
});

async function deployAccount(rig: Rig, manager: Address, { eip7702 }: MetaMaskSetUp): Promise<Address> {
  if (eip7702) {
    const { address } = await rig.deploy(code("EIP7702StatelessDeleGator"), manager, zeroAddress);
    await delegateCode(rig, OWNER, address);
    return OWNER;
  }
  const curve = await rig.deploy(code("SCL_RIP7212"));
  const { abi, bytecode } = code("HybridDeleGator");
  const linked = bytecode.replace(/__\$\w+\$__/g, curve.address.slice(2)) as Hex;
  const hybrid = await rig.deploy({ abi, bytecode: linked }, manager, zeroAddress);
  const initialize = calldata(hybrid, "initialize", OWNER, [], [], []);
  return (await rig.deploy(code("ERC1967Proxy"), hybrid.address, initialize)).address;
}

async function caveatsOf({ rig, token }: Bench, manager: Address, account: Address, setUp: SetUp): Promise<Caveat[]> {
  const enforcer = async (name: string, ...args: unknown[]) =>
    (await rig.deploy(code(`${name}Enforcer`), ...args)).address;
  const period = [token.address, DAILY_CAP, BigInt(DAY), BigInt(START)] as const;
  const caveats: Caveat[] = [
    {
      enforcer: await enforcer("ERC20PeriodTransfer"),
      terms: encodePacked(["address", "uint256", "uint256", "uint256"], period),
    },
  ];

  const allowedCalldata = await enforcer("AllowedCalldata");
  const payees = PAYEES.slice(0, setUp.listed).map((payee) => ({
    enforcer: allowedCalldata,
    terms: encodePacked(["uint256", "bytes32"], [PAYEE_OFFSET, pad(payee)]),
    args: "0x" as const,
  }));
  if (payees.length <= 1) caveats.push(...payees);
  else {
    caveats.push({
      enforcer: await enforcer("LogicalOrWrapper", manager),
      terms: encodeAbiParameters(GROUPS, [payees.map((payee) => ({ caveats: [payee] }))]),
      argsFor: ({ payee }) => encodeAbiParameters(CHOSEN_GROUP, [[BigInt(Math.max(0, PAYEES.indexOf(payee))), ["0x"]]]),
    });
  }

  if (setUp.paymentCap) {
    const terms = encodePacked(["bool", "address", "address", "uint256"], [true, token.address, account, PAYMENT_CAP]);
    caveats.push({ enforcer: await enforcer("ERC20BalanceChange"), terms });
  }
  return caveats;
}

const [ALONE, THREE] = [["owner"], ["owner", "child", "grandchild"]];

export const metamask: Peer<MetaMaskSetUp> = {
  system: "metamask-delegation",
  setUps: [
    { variant: "", enforces: "daily cap", listed: 0, signers: ALONE },
    { variant: "-7702", enforces: "daily cap, on an EIP-7702 account", listed: 0, signers: ALONE, eip7702: true },
    { variant: "-list-cap", enforces: "daily cap, 4 payees, payment cap", listed: 4, paymentCap: true, signers: ALONE },
    { variant: "-depth-3-no-list", enforces: "daily cap on each of 3 links", listed: 0, signers: THREE },
    { variant: "-depth-3", enforces: "daily cap and 1 payee on each of 3 links", listed: 1, signers: THREE },
  ],

  async deploy(bench, setUp) {
    const { rig, token } = bench;
    const manager = await rig.deploy(code("DelegationManager"), OWNER);
    const account = await deployAccount(rig, manager.address, setUp);
    const caveats = await caveatsOf(bench, manager.address, account, setUp);
    await fund(bench, account);

    const domain = {
      name: "DelegationManager",
      version: "1",
      chainId: rig.node.chain.id,
      verifyingContract: manager.address,
    };
    const holders = [account, ...setUp.signers.slice(1).map(addressOf), AGENT];
    const leafFirst: { delegate: Address; delegator: Address; authority: Hex; salt: bigint; signature: Hex }[] = [];
    let authority: Hex = ROOT_AUTHORITY;
    for (const [link, signer] of setUp.signers.entries()) {
      const message = { delegator: holders[link]!, delegate: holders[link + 1]!, authority, caveats, salt: 0n };
      const typed = { types: TYPES, primaryType: "Delegation" } as const;
      leafFirst.unshift({
        ...message,
        signature: await accountOf(signer).signTypedData({ ...typed, domain, message }),
      });
      authority = hashStruct({ ...typed, data: message });
    }

    // The period enforcer takes single calls only, so a batch repeats the whole chain for each payout.
    const contextFor = (payout: Payout) => {
      const chosen = caveats.map((caveat) => ({ ...caveat, args: caveat.argsFor?.(payout) ?? "0x" }));
      return encodeAbiParameters(CHAIN, [leafFirst.map((link) => ({ ...link, caveats: chosen }))]);
    };
    const execution = (payout: Payout) =>
      encodePacked(["address", "uint256", "bytes"], [token.address, 0n, transferOf(payout)]);
    return (payouts) => {
      const args = [payouts.map(contextFor), payouts.map(() => zeroHash), payouts.map(execution)];
      return rig.attempt(AGENT, manager.address, calldata(manager, "redeemDelegations", ...args));
    };
  },
};
