// The library's errors, as an owner should read them here.
import { explainFailure } from "../../../src/chain/index.ts";
import { messageOf } from "../../../src/core/index.ts";

/** EIP-1193's code for a request that the user turned down. */
const DECLINED = 4001;

/** A flag, or a command that is quoted without the program's name. */
const FOR_THE_CLI = /(?:^|\s)--[a-z]|`(?!covenant )[a-z][^`]*`/;

/** The library's remedies are for the command line. One that has no meaning here is left out, and never the cause. */
export function forOwner(message: string): string {
  return message
    .replaceAll(/ (?:with|in) --rpc/g, "")
    .replaceAll(/([Rr])un (?:the same command|this|it) again/g, (_, r) => (r === "R" ? "Try again" : "try again"))
    .replace(/: covenant grant revoke \d+/, ", revoke it under Agents.")
    .replace(/runs covenant reject 0x\w+/, "rejects it in the Inbox")
    .replace(/^Reverted with \w+: (.)/, (_, first: string) => first.toUpperCase())
    .split(/(?<=\.) (?=[A-Z`])/)
    .filter((sentence, index) => index === 0 || !FOR_THE_CLI.test(sentence))
    .join(" ");
}

export const isDeclined = (error: unknown): boolean =>
  error instanceof Object && (Reflect.get(error, "code") === DECLINED || isDeclined(Reflect.get(error, "cause")));

export const wordsOf = (error: Error): string =>
  isDeclined(error) ? "The wallet declined, so that was not sent." : forOwner(messageOf(explainFailure(error)));
