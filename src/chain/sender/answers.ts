// What a failed offer says about the transaction.
import { RpcRequestError } from "viem";
import { causesOf, CovenantError, UnavailableError } from "../../core/errors.ts";
import { ALREADY_KNOWN } from "../broadcast.ts";
import { detailsOf } from "../failures.ts";

/** What a node says where it does not take an offer, in the words of geth, reth, Nethermind, Besu, anvil and Hardhat. */
const ANSWERS = [
  ["accepted", ALREADY_KNOWN],
  ["used", /nonce (is )?too low|OldNonce|nonce has already been used/i],
  ["occupied", /replacement (transaction |fee )?(underpriced|too low)|ReplacementNotAllowed|could not replace/i],
  [
    "cheap",
    /underpriced|fee ?(cap )?(is )?too ?low|less than (the )?block base fee|below (the )?(configured )?minimum|too low for the next block/i,
  ],
  ["early", /nonce too high|NonceGap/i],
] as const;
export type Answer = (typeof ANSWERS)[number][0] | "lost";

export const answerIn = (error: unknown): Answer | undefined =>
  ANSWERS.find(([, words]) => words.test(detailsOf(error)))?.[0];

/** A provider says such things after it may have passed the transaction on. */
const UNSURE = /time(d )?out|deadline|internal|upstream|gateway|unavailable/i;
const USER_REJECTED = 4001;

/** Someone said no, as against a failure that leaves it unknown whether the transaction went out. */
export const isRefusal = (error: unknown): boolean =>
  [...causesOf(error)].some(
    (cause) =>
      (cause instanceof RpcRequestError && !UNSURE.test(cause.details)) ||
      ("code" in cause && cause.code === USER_REJECTED) ||
      (cause instanceof CovenantError && !(cause instanceof UnavailableError)),
  );

export const isLost = (error: unknown): boolean => error instanceof CovenantError && error.code === "REPLY_LOST";
