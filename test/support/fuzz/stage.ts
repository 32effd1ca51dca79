// The contracts, tokens and keys that every sequence starts from.
import { type Address, encodeDeployData, getAddress, getContractAddress, type Hex, numberToHex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { type Artifact, linked, linksOf } from "../../../src/chain/artifact.ts";
import { Puppet } from "../../../src/chain/generated/Puppet.ts";
import { StandInStock } from "../../../src/chain/generated/StandInStock.ts";
import { TrickToken } from "../../../src/chain/generated/TrickToken.ts";
import { compareAddresses } from "../../../src/core/address.ts";
import type { TokenKind } from "../../../src/core/terms.ts";
import { installPermit2 } from "../real-tokens.ts";
import { VERSION_1 } from "../version1.ts";
import { BUILD } from "./build.ts";
import { calls } from "./calls.ts";
import { type Call, type Evm, GENESIS, type Receipt } from "./evm.ts";

// viem ships Multicall3's code, and does not export it.
const { multicall3Bytecode } = await import(new URL("constants/contracts.js", import.meta.resolve("viem")).href);

export const SIGNERS = new Map(
  Array.from({ length: 18 }, (_, index) => privateKeyToAccount(numberToHex(index + 1, { size: 32 }))).map((signer) => [
    signer.address,
    signer,
  ]),
);
export const KEYS = [...SIGNERS.keys()];
/** The keys that usually take each role. Now and then a move gives one another's. */
export const CAST = {
  owners: KEYS.slice(0, 2),
  governors: KEYS.slice(2, 3),
  guardians: KEYS.slice(3, 5),
  updaters: KEYS.slice(5, 7),
  guards: KEYS.slice(7, 9),
  wallets: KEYS.slice(9, 11),
  approvers: KEYS.slice(11, 14),
  agents: KEYS.slice(14),
};

const addressOf = (number: number): Address => getAddress(numberToHex(number, { size: 20 }));
export const PAYEES = Array.from({ length: 18 }, (_, index) => addressOf(0xa000 + index));
/** Addresses that no mandate lists, unless `addPayee` does. Some are below the payees, and some above. */
export const STRANGERS = [0x9000, 0x9001, 0x9002, 0xa100, 0xa101, 0xa102].map(addressOf);
/** It sends one transaction in each sequence, so every Covenant has the same address. */
export const CREATOR = addressOf(0xe000);
export const IDLE_ROUTER = addressOf(0xb000);
export const SINK = addressOf(0xc000);
/** An ERC-1271 Guard that accepts any signature. */
export const CONTRACT_GUARD = addressOf(0xd000);
const ACCEPTS_ALL = "0x631626ba7e60e01b60005260206000f3";

export interface StagedToken {
  address: Address;
  kind: TokenKind;
  decimals: number;
}

const TOKENS: [TokenKind, number][] = [
  ["stablecoin", 6],
  ["stablecoin", 8],
  ["stablecoin", 18],
  ["stock", 6],
  ["scaledStock", 8],
  ["scaledStock", 18],
];

async function setChain(evm: Evm) {
  const [owner] = CAST.owners as [Address];
  await evm.setCode(CONTRACT_GUARD, ACCEPTS_ALL);
  await installPermit2({ request: ({ params }: { params: [Address, Hex] }) => evm.setCode(...params) });

  async function send(call: Call): Promise<Receipt> {
    const result = await evm.send({ from: owner, ...call }, GENESIS);
    if (result.revert !== undefined) throw new Error(`Setting the stage reverted with ${result.revert}.`);
    return result.value;
  }
  const deploy = async (data: Hex): Promise<Address> => getAddress((await send({ data })).contractAddress);

  /** Deploys the code that a version's Covenant links, and gives the creation code of each of its contracts. */
  async function install(build: Record<string, Artifact>) {
    const libraries: Record<string, Address> = {};
    function creationOf(name: string, ...args: unknown[]): Hex {
      const artifact = build[name] as Artifact;
      return encodeDeployData({ abi: artifact.abi, bytecode: linked(artifact, libraries), args });
    }
    async function link({ linkReferences }: Artifact): Promise<void> {
      for (const [name] of linksOf(linkReferences)) {
        await link(build[name] as Artifact);
        libraries[name] ??= await deploy(creationOf(name));
      }
    }
    for (const artifact of Object.values(build)) await link(artifact);
    return creationOf;
  }

  const [creationOf, releasedCreationOf] = [await install(Object.fromEntries(BUILD)), await install(VERSION_1)];
  /** By updater. The last one's updater is an agent. */
  const oracles = new Map<Address, Address>();
  for (const updater of [...CAST.updaters, ...CAST.agents.slice(-1)]) {
    oracles.set(updater, await deploy(creationOf("Oracle", updater)));
  }
  const covenant = getContractAddress({ from: CREATOR, nonce: 0n });
  const vault = getContractAddress({ from: covenant, nonce: 1n });

  // The router issues every token, so a swap is one `transferFrom` and one `mint`.
  const router = await deploy(Puppet.bytecode);
  const tokens: StagedToken[] = [];
  for (const [kind, decimals] of TOKENS) {
    const address = await deploy((kind === "stablecoin" ? TrickToken : StandInStock).bytecode);
    await send({ to: address, data: calls.coin.initialize(router, "FUZZ", decimals) });
    if (kind === "stablecoin") {
      await send({
        from: router,
        to: address,
        data: calls.coin.setCallback(covenant, calls.covenant.checkSolvency(address)),
      });
    }
    tokens.push({ address, kind, decimals });
  }
  tokens.sort((a, b) => compareAddresses(a.address, b.address));

  return {
    evm,
    covenant,
    vault,
    router,
    oracles,
    creationOf,
    releasedCreationOf,
    tokens,
    coins: tokens.filter(({ kind }) => kind === "stablecoin"),
    stocks: tokens.filter(({ kind }) => kind !== "stablecoin"),
    multicall: await deploy(multicall3Bytecode),
    reset: await evm.bookmark(),
  };
}

/** Two chains that are alike to the last address. The second is for version 1. */
export async function setStage(evm: Evm, twinEvm: Evm) {
  const [stage, twin] = [await setChain(evm), await setChain(twinEvm)];
  return { ...stage, twin: { evm: twinEvm, reset: twin.reset, creationOf: twin.releasedCreationOf } };
}

export type Stage = Awaited<ReturnType<typeof setStage>>;
