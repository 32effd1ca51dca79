// Zodiac Roles 2.1.0, as a module of a Safe 1.4.1.
import {
  type Address,
  concat,
  encodeAbiParameters,
  encodePacked,
  getAddress,
  getCreate2Address,
  type Hex,
  pad,
  parseAbiParameters,
  parseEventLogs,
  size,
  stringToHex,
  toFunctionSelector,
  toHex,
  zeroAddress,
  zeroHash,
} from "viem";
import { packagedArtifact } from "../../../src/sandbox/stand-ins.ts";
import { fixture } from "../fixtures.ts";
import { AGENT, DAILY_CAP, fund, OWNER, PAYEES, PAYMENT_CAP } from "../method.ts";
import { calldata, type Code, type Contract, DAY, type Rig, START } from "../rig.ts";
import { type Peer, published, type SetUp, TRANSFER, transferOf } from "./peer.ts";

interface RolesSetUp extends SetUp {
  /** Seconds between refills. */
  period: number;
}

/** The official build is linked to these addresses. */
const INTEGRITY = "0x6a6af4b16458bc39817e4019fb02bd3b26d41049";
const PACKER = "0x61c5b1be435391fdd7bc6703f3740c0d11728a8c";
const SINGLETON_FACTORY = "0xce0042b868300000d44a59004da54a005ffdcf9f";
const MASTER_COPY = "0x9646fDAD06d3e24444381f44362a3B0eB343D337";

/** Keys are short names, as its SDK makes them. Their zero bytes are cheap in calldata. */
const [ROLE, ALLOWANCE] = [stringToHex("agent", { size: 32 }), stringToHex("daily", { size: 32 })];
const [CALL, DELEGATECALL] = [0, 1];
const TYPE = { none: 0, static: 1, calldata: 5 };
const OPERATOR = { and: 1, or: 2, matches: 5, equalTo: 16, lessThan: 18, withinAllowance: 28 };

const sdk = (name: string): Code => published<Record<string, Code>>("zodiac-roles-sdk/typechain")[`${name}__factory`]!;
const safeCode = (folder: string, name: string): Code =>
  packagedArtifact(`@safe-global/safe-contracts/build/artifacts/contracts/${folder}${name}.sol/${name}.json`);

interface Condition {
  paramType: number;
  operator: number;
  compValue: Hex;
  children: Condition[];
}

const leaf = (operator: number, value: Hex): Condition => ({
  paramType: TYPE.static,
  operator,
  compValue: pad(value),
  children: [],
});
const joined = (operator: number, children: Condition[], paramType = TYPE.none): Condition =>
  children.length === 1 ? children[0]! : { paramType, operator, compValue: "0x", children };

/** The rule on `transfer`'s arguments, flattened breadth first. */
function conditionsOf({ listed, paymentCap }: SetUp) {
  const payees = PAYEES.slice(0, listed).map((payee) => leaf(OPERATOR.equalTo, payee));
  const cap = paymentCap ? [leaf(OPERATOR.lessThan, toHex(PAYMENT_CAP + 1n))] : [];
  const amount = joined(OPERATOR.and, [...cap, leaf(OPERATOR.withinAllowance, ALLOWANCE)]);
  const flat = [{ parent: 0, ...joined(OPERATOR.matches, [joined(OPERATOR.or, payees), amount], TYPE.calldata) }];
  for (const [parent, { children }] of flat.entries()) flat.push(...children.map((child) => ({ parent, ...child })));
  return flat;
}

async function installAt(rig: Rig, address: Address, code: Code): Promise<Contract> {
  const deployed = await rig.node.getCode(await rig.deploy(code));
  await rig.node.setCode({ address, bytecode: deployed! });
  return { abi: code.abi, address };
}

async function deployMasterCopy(rig: Rig): Promise<void> {
  const { initCode } = published<{ initCode: Hex }>("./node_modules/@gnosis.pm/zodiac/dist/cjs/initData/RolesV2.js");
  if (getCreate2Address({ from: SINGLETON_FACTORY, salt: zeroHash, bytecode: initCode }) !== MASTER_COPY) {
    throw new Error("This is not the official build of Roles.");
  }
  await installAt(rig, INTEGRITY, sdk("Integrity"));
  await installAt(rig, PACKER, sdk("Packer"));
  const factory = await installAt(rig, SINGLETON_FACTORY, fixture("SingletonFactory"));
  await rig.send(OWNER, factory, "deploy", initCode, zeroHash);
}

async function deploySafe(rig: Rig): Promise<Contract> {
  const singleton = await rig.deploy(safeCode("", "Safe"));
  const { address } = await rig.deploy(safeCode("proxies/", "SafeProxy"), singleton.address);
  const safe = { ...singleton, address };
  await rig.send(OWNER, safe, "setup", [OWNER], 1, zeroAddress, "0x", zeroAddress, zeroAddress, 0, zeroAddress);
  return safe;
}

async function deployModule(rig: Rig, safe: Contract): Promise<Contract> {
  await deployMasterCopy(rig);
  const factory = await rig.deploy(sdk("ModuleProxyFactory"));
  const roles = encodeAbiParameters(parseAbiParameters("address, address, address"), [
    OWNER,
    safe.address,
    safe.address,
  ]);
  const { logs } = await rig.send(
    OWNER,
    factory,
    "deployModule",
    MASTER_COPY,
    calldata(sdk("Roles"), "setUp", roles),
    0,
  );
  const [created] = parseEventLogs({ abi: factory.abi, logs });
  const address = getAddress((created!.args as { proxy: string }).proxy);
  await rig.send(safe.address, safe, "enableModule", address);
  return { abi: sdk("Roles").abi, address };
}

export const roles: Peer<RolesSetUp> = {
  system: "zodiac-roles",
  setUps: [
    { variant: "", enforces: "daily cap, 1 payee", listed: 1, period: DAY },
    { variant: "-list", enforces: "daily cap, 4 payees", listed: 4, period: DAY },
    { variant: "-list-cap", enforces: "daily cap, 4 payees, payment cap", listed: 4, paymentCap: true, period: DAY },
    { variant: "-refill", enforces: "cap refilled each second, 1 payee", listed: 1, period: 1 },
  ],

  async deploy(bench, setUp) {
    const { rig, token } = bench;
    const safe = await deploySafe(rig);
    const module = await deployModule(rig, safe);
    const multiSend = await rig.deploy(safeCode("libraries/", "MultiSendCallOnly"));
    const unwrapper = await rig.deploy(sdk("MultiSendUnwrapper"));
    const refill = (DAILY_CAP * BigInt(setUp.period)) / BigInt(DAY);
    const configure = (name: string, ...args: unknown[]) => rig.send(OWNER, module, name, ...args);
    await configure("assignRoles", AGENT, [ROLE], [true]);
    await configure("scopeTarget", ROLE, token.address);
    await configure("scopeFunction", ROLE, token.address, TRANSFER, conditionsOf(setUp), 0);
    await configure("setAllowance", ALLOWANCE, DAILY_CAP, DAILY_CAP, refill, setUp.period, START);
    await configure(
      "setTransactionUnwrapper",
      multiSend.address,
      toFunctionSelector("multiSend(bytes)"),
      unwrapper.address,
    );
    await fund(bench, safe.address);

    const execute = (to: Address, data: Hex, operation: number) =>
      rig.attempt(
        AGENT,
        module.address,
        calldata(module, "execTransactionWithRole", to, 0, data, operation, ROLE, true),
      );
    const packed = (data: Hex) =>
      encodePacked(
        ["uint8", "address", "uint256", "uint256", "bytes"],
        [CALL, token.address, 0n, BigInt(size(data)), data],
      );
    return (payouts) => {
      const transfers = payouts.map(transferOf);
      return transfers.length === 1
        ? execute(token.address, transfers[0]!, CALL)
        : execute(multiSend.address, calldata(multiSend, "multiSend", concat(transfers.map(packed))), DELEGATECALL);
    };
  },
};
