import type { TransactionReceipt } from "viem";
import type { Call, Signer } from "../../../chain/signer.ts";
import type { Trade } from "../../../core/intent.ts";
import type { RecordedCommit } from "../commits.ts";
import type { TradeRequest } from "../../intent/build.ts";
import type { RequestNotes } from "../../../chain/journal.ts";

/** An allowed commit for which the chain shows no swap so far. */
export interface PendingSwap {
  commit: RecordedCommit;
  now: number;
  /** What the wallet has sent since the commit. */
  sent: readonly TransactionReceipt[];
  /** The wallet's first unmined nonce, when `sent` was read. */
  nonce: number;
  /** The driver's own notes on this commit, which outlive the process. */
  page: RequestNotes;
  /** The commit was made with this journal. Otherwise a blank page does not mean that nothing was done. */
  beganHere: boolean;
}

export type Move =
  | { kind: "send"; call: Call }
  | { kind: "wait" }
  /** In a transaction that the wallet need not have sent itself. */
  | { kind: "swapped"; receipt: TransactionReceipt }
  /** It is certain that no swap happened and none will. */
  | { kind: "cancel"; cause: string }
  /** The commit ran out. It is left as it is, and can still be settled. */
  | { kind: "lapse"; cause: string };

/** A wallet that swaps by itself. */
export interface WalletDriver extends Signer {
  /** The request as this wallet would carry it out. Throws if it could not. */
  route(request: TradeRequest): Promise<TradeRequest>;
  /** Why the swap would fail if it were made now. It is asked before the commit, which is charged whatever follows. */
  obstacleTo?(trade: Trade): Promise<string | undefined>;
  /** Asked again and again, by this process or after its death by another, until the swap is on chain or given up. */
  nextMove(pending: PendingSwap): Promise<Move>;
}
