import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import type { SendOptions } from "../../../src/browser.ts";
import { type Signer, walletSigner } from "../../../src/chain/index.ts";
import { journal } from "../site/stored.ts";
import type { Actor } from "./actor.tsx";

/**
 * Runs `work` until it has succeeded once. A second tap comes before React can disable a button, so `start` itself ignores
 * it. Leaving cancels the run, which keeps its note in the journal for whoever asks for the same again.
 */
export function useSending<Result>(actor: Actor, work: (signer: Signer, options: SendOptions) => Promise<Result>) {
  const run = useRef<AbortController>(undefined);
  useEffect(() => () => run.current?.abort(), []);
  const mutation = useMutation({
    mutationFn: async ({ signal }: AbortController) => work(walletSigner(await actor.wallet()), { journal, signal }),
    onError: () => void (run.current = undefined),
  });
  function start() {
    if (run.current) return;
    run.current = new AbortController();
    mutation.mutate(run.current);
  }
  return { ...mutation, start };
}
