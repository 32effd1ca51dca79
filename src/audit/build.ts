// Whether the deployed code is this release's, with its links and immutables pointing where they should.
import { type Address, concat, encodeAbiParameters, getAddress, type Hex, numberToHex, pad } from "viem";
import { type Artifact, linked, linksOf, type Span } from "../chain/artifact.ts";
import { Controls } from "../chain/generated/Controls.ts";
import { Covenant } from "../chain/generated/Covenant.ts";
import { Grants } from "../chain/generated/Grants.ts";
import { Mandates } from "../chain/generated/Mandates.ts";
import { Oracle } from "../chain/generated/Oracle.ts";
import { Signatures } from "../chain/generated/Signatures.ts";
import { Trades } from "../chain/generated/Trades.ts";
import { Vault } from "../chain/generated/Vault.ts";
import { Wallets } from "../chain/generated/Wallets.ts";
import { bytesSchema } from "../core/schemas.ts";
import type { RecordedAs } from "./recorded.ts";
import type { Session } from "./session.ts";

const LIBRARIES: Artifact[] = [Controls, Grants, Mandates, Signatures, Trades, Wallets];

export interface Component {
  name: string;
  address: Address;
  /** Absent if its code could not be read. */
  released?: boolean;
}

const digitsAt = (code: Hex, { start, length }: Span): string => code.slice(2 + 2 * start, 2 + 2 * (start + length));

/** What the code holds in the first of some spans. `isBuild` sees that the others hold the same. */
const firstOf = (code: Hex, [span]: Span[]): string => (span ? digitsAt(code, span) : "");

function isBuild(code: Hex, artifact: Artifact, immutables: Hex[]): boolean {
  const slots = Object.values(artifact.immutableReferences);
  let expected: string = artifact.deployedBytecode;
  for (const spans of [...slots, ...linksOf(artifact.deployedLinkReferences).map(([, links]) => links)]) {
    for (const { start, length } of spans) {
      expected = expected.slice(0, 2 + 2 * start) + firstOf(code, spans) + expected.slice(2 + 2 * (start + length));
    }
  }
  const words = immutables.map((value) => pad(value).slice(2).toLowerCase());
  const held = slots.map((spans) => firstOf(code, spans));
  return expected === code && (slots.length === 0 || held.toSorted().join() === words.toSorted().join());
}

const librariesIn = (code: Hex, artifact: Artifact): [string, Address][] =>
  linksOf(artifact.deployedLinkReferences).map(([name, spans]) => [name, getAddress(`0x${firstOf(code, spans)}`)]);

/** Code never changes, so where the pinned block is pruned the newest will do. No code there may only be a lag. */
export async function codeOf({ reader, evidence }: Session, account: Address): Promise<Hex | undefined> {
  const read = (result: unknown) => [bytesSchema.parse(result)].find((code) => code !== "0x");
  const newest = { method: "eth_getCode", params: [account, "latest"], read };
  return (evidence.code[account] ??=
    (await reader?.code(account, evidence.pin.block)) ?? (await reader?.pool.agreed(newest)));
}

async function inspect(
  session: Session,
  artifact: Artifact,
  address: Address,
  immutables: Hex[],
): Promise<Component[]> {
  const code = await codeOf(session, address);
  const component = { name: artifact.contractName, address, released: code && isBuild(code, artifact, immutables) };
  const links = code && component.released ? librariesIn(code, artifact) : [];
  const libraries = LIBRARIES.flatMap((library) =>
    links.filter(([name]) => name === library.contractName).map(([, at]) => inspect(session, library, at, [at])),
  );
  if (libraries.length !== links.length) throw new Error(`${artifact.contractName} links a library not listed here.`);
  return [component, ...(await Promise.all(libraries)).flat()];
}

const once = (found: Component[][]): Component[] => [
  ...new Map(found.flat().map((one) => [`${one.name}${one.address}${one.released}`, one])).values(),
];

/** The code that writes the record and moves the money. */
export async function inspectCovenant(session: Session): Promise<Component[]> {
  const { covenant, vault } = session.evidence;
  const createdIn = numberToHex(session.entries[0]?.block ?? 0);
  return once(
    await Promise.all([
      inspect(session, Covenant, covenant, [vault, createdIn]),
      inspect(session, Vault, vault, [covenant]),
    ]),
  );
}

/** Every oracle that the record names, each with the updater that it names. */
export async function inspectOracles(session: Session): Promise<Component[]> {
  const named = session.entries.filter((entry) => entry.kind === "Created" || entry.kind === "OracleSet");
  return once(await Promise.all(named.map(({ oracle, updater }) => inspect(session, Oracle, oracle, [updater]))));
}

/** What a transaction must carry to create this Covenant with the released constructor, which plants nothing. */
export function creationCode(code: Hex, { owner, oracle }: RecordedAs<"Created">): Hex {
  const parameters = encodeAbiParameters([{ type: "address" }, { type: "address" }], [owner, oracle]);
  return concat([linked(Covenant, Object.fromEntries(librariesIn(code, Covenant))), parameters]).toLowerCase() as Hex;
}
