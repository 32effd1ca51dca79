import { zeroAddress } from "viem";
import type { Call, Evm } from "../../test/support/fuzz/evm.ts";
import { startProgram } from "./program.ts";

/** The fuzzer's EVM, on bare revm. */
export function startNativeEvm(): Evm & Disposable {
  const { ask, stop } = startProgram("covenant-fuzz-evm");
  const wordsOf = ({ from = zeroAddress, to, data }: Call): string[] => [from, to ?? "", data];

  return {
    call: (call, now) => ask("call", now, ...wordsOf(call)),
    send: (call, now) => ask("send", now, ...wordsOf(call)),
    setCode: (address, code) => ask("code", address, code),
    async bookmark() {
      await ask("bookmark");
      return () => ask("reset");
    },
    [Symbol.dispose]: stop,
  };
}
