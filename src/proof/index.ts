import { packagePath, readBytes } from "../files/index.ts";
import { loadStark, type Stark } from "./stark.ts";

export * from "./browser.ts";

/** The prover and verifier that ship with the package. */
export const shippedStark = (): Promise<Stark> =>
  loadStark(new Uint8Array(readBytes(packagePath("prover", "policy.wasm"))));
