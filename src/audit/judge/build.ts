// Whether the deployed code is a released build, with its links and immutables pointing where they should.
import { type Address, encodeAbiParameters, getAddress, type Hex, numberToHex, pad, zeroAddress } from "viem";
import { bytesSchema } from "../../core/schemas.ts";
import { type Build, fillingOf, RELEASED_BUILDS } from "./builds.ts";
import type { RecordedAs } from "../read/recorded.ts";
import type { AuditRun } from "../run.ts";

export interface Component {
  name: string;
  address: Address;
  /** Absent if its code could not be read. */
  released?: boolean;
}

/** Code never changes, so where the pinned block is pruned the newest will do. No code there may only be a lag. */
export async function codeOf({ reader, evidence }: AuditRun, account: Address): Promise<Hex | undefined> {
  const read = (result: unknown) => [bytesSchema.parse(result)].find((code) => code !== "0x");
  const newest = { method: "eth_getCode", params: [account, "latest"], read };
  return (evidence.code[account] ??=
    (await reader?.code(account, evidence.pin.block)) ?? (await reader?.pool.agreed(newest)));
}

/** The first of the builds that has this code under this name, and the code's links. */
function recognise(code: Hex, name: string, immutables: Hex[], builds: readonly Build[]) {
  const words = immutables.map((value) => pad(value).slice(2).toLowerCase()).toSorted();
  for (const build of builds) {
    const template = build.runtime[name];
    const filling = template && fillingOf(code, template);
    if (!filling) continue;
    const held = filling.immutables.toSorted();
    if (held.length === 0 || held.join() === words.join()) return { build, links: filling.links };
  }
  return undefined;
}

async function inspect(
  run: AuditRun,
  name: string,
  address: Address,
  immutables: Hex[],
  builds = RELEASED_BUILDS,
): Promise<Component[]> {
  const code = await codeOf(run, address);
  const found = code && recognise(code, name, immutables, builds);
  // Each build lays storage out in its own way, so a library must be of the build that links to it.
  const libraries = found?.links.map(([library, digits]) => {
    const at = getAddress(`0x${digits}`);
    return inspect(run, library, at, [at], [found.build]);
  });
  return [{ name, address, released: code && Boolean(found) }, ...(await Promise.all(libraries ?? [])).flat()];
}

const once = (found: Component[][]): Component[] => [
  ...new Map(found.flat().map((one) => [`${one.name}${one.address}${one.released}`, one])).values(),
];

/** The code that writes the record and moves the money. */
export async function inspectCovenant(run: AuditRun): Promise<Component[]> {
  const { covenant, vault } = run.evidence;
  const createdIn = numberToHex(run.entries[0]?.block ?? 0);
  return once(
    await Promise.all([
      inspect(run, "Covenant", covenant, [vault, createdIn]),
      inspect(run, "Vault", vault, [covenant]),
    ]),
  );
}

/** Every oracle that the record names, each with the updater that it names. */
export async function inspectOracles(run: AuditRun): Promise<Component[]> {
  const named = run.entries
    .filter((entry) => entry.kind === "Created" || entry.kind === "OracleSet")
    .filter(({ oracle }) => oracle !== zeroAddress);
  return once(await Promise.all(named.map(({ oracle, updater }) => inspect(run, "Oracle", oracle, [updater]))));
}

/**
 * Whether a transaction's input is a released constructor, which plants nothing, linked to none but the inspected
 * `components`. The calls that may follow its two addresses need no check, since each leaves its own entries.
 */
export function isReleasedCreation(
  input: Hex,
  { owner, oracle }: RecordedAs<"Created">,
  components: Component[],
): boolean {
  const parties = encodeAbiParameters([{ type: "address" }, { type: "address" }], [owner, oracle]).slice(2);
  const isInspected = ([library, digits]: [string, string]) =>
    components.some(({ name, address }) => name === library && address.toLowerCase() === `0x${digits}`);
  return RELEASED_BUILDS.flatMap(({ creation }) => Object.entries(creation)).some(([name, template]) => {
    const end = 2 + 2 * template.size;
    const hasParties = name === "Covenant" ? input.slice(end) === parties : input.startsWith(parties, end);
    return hasParties && fillingOf(input.slice(0, end) as Hex, template)?.links.every(isInspected);
  });
}
