import type { Address } from "viem";
import { type Artifact, linked, linksOf } from "../../src/chain/artifact.ts";
import { LINKED } from "../../src/chain/generated/linked.ts";
import type { Code, Rig } from "./rig.ts";

/** The contracts that owners share. Each is deployed when a link first leads to it. */
export class SharedCode {
  /** What deploying them all has cost. */
  gas = 0;
  readonly #rig: Rig;
  readonly #addresses: Record<string, Address> = {};

  constructor(rig: Rig) {
    this.#rig = rig;
  }

  async link(artifact: Artifact): Promise<Code> {
    for (const [name] of linksOf(artifact.linkReferences)) {
      if (this.#addresses[name]) continue;
      const { address, gas } = await this.#rig.deploy(await this.link(LINKED[name]!));
      this.#addresses[name] = address;
      this.gas += gas;
    }
    return { abi: artifact.abi, bytecode: linked(artifact, this.#addresses) };
  }
}
