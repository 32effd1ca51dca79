import { readFileSync } from "node:fs";
import type * as BiscuitModule from "@biscuit-auth/biscuit-wasm";
import { RefusedError } from "../core/errors.ts";

export const TOOLS = ["search", "read", "assess", "sign", "pay"] as const;
export type Tool = (typeof TOOLS)[number];

type Biscuits = typeof BiscuitModule & { __wbg_set_wasm(exports: WebAssembly.Exports): void };

/** The package's own entry point needs a flag on Node 20 and prints to stdout, so its module is linked by hand. */
async function loadBiscuits(): Promise<Biscuits> {
  const base = import.meta.resolve("@biscuit-auth/biscuit-wasm");
  const module = await WebAssembly.compile(readFileSync(new URL("biscuit_bg.wasm", base)));
  const imports: WebAssembly.Imports = {};
  for (const { module: name } of WebAssembly.Module.imports(module)) {
    imports[name] ??= await import(new URL(name, base).href);
  }
  const biscuits = imports["./biscuit_bg.js"] as unknown as Biscuits;
  biscuits.__wbg_set_wasm((await WebAssembly.instantiate(module, imports)).exports);
  return biscuits;
}

let loaded: Promise<Biscuits> | undefined;

const LIMITS = { max_facts: 1_000, max_iterations: 100, max_time_micro: 1_000_000 };

/** Tool rights, as Biscuit tokens. Money rights are grants, on chain, because only shared state can count. */
export type ToolRights = {
  /** A token for every tool. */
  root: string;
  /** A token for no more than `tools`. It needs no secret, and can only take rights away. */
  narrow(token: string, tools: readonly Tool[]): string;
  /** Throws unless `token` allows `tool`. */
  require(token: string, tool: Tool): void;
};

export async function createToolRights(): Promise<ToolRights> {
  const { AuthorizerBuilder, Biscuit, KeyPair, SignatureAlgorithm } = await (loaded ??= loadBiscuits());
  const keys = new KeyPair(SignatureAlgorithm.Ed25519);
  const publicKey = keys.getPublicKey();
  const authority = Biscuit.builder();
  for (const tool of TOOLS) authority.addCodeWithParameters("right({tool});", { tool }, {});

  return {
    root: authority.build(keys.getPrivateKey()).toBase64(),

    narrow(token, tools) {
      const block = Biscuit.block_builder();
      block.addCode(`check if tool($tool), ${JSON.stringify(tools)}.contains($tool);`);
      return Biscuit.fromBase64(token, publicKey).appendBlock(block).toBase64();
    },

    require(token, tool) {
      try {
        const policy = new AuthorizerBuilder();
        policy.addCodeWithParameters("tool({tool}); allow if tool($tool), right($tool);", { tool }, {});
        policy.buildAuthenticated(Biscuit.fromBase64(token, publicKey)).authorizeWithLimits(LIMITS);
      } catch (cause) {
        throw new RefusedError("TOOL_NOT_ALLOWED", `This agent's token does not allow the ${tool} tool.`, { cause });
      }
    },
  };
}
