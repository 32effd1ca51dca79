import { UnavailableError } from "../core/errors.ts";
import { explainFailure } from "./failures.ts";

/** What a contract answers, or undefined if it reverts or answers nonsense. An endpoint's failure says nothing of it. */
export const unlessReverted = <T>(answer: Promise<T>): Promise<T | undefined> =>
  answer.catch((thrown: unknown) => {
    const error = explainFailure(thrown);
    if (
      error instanceof UnavailableError &&
      !/revert|returned no data|data size|EVM error|opcode/i.test(String(thrown))
    )
      throw error;
    return undefined;
  });
