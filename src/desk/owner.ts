import type { Signer } from "../chain/signer.ts";
import { send } from "../client/covenant/connection.ts";
import { paymentSchema } from "../core/intent.ts";
import type { Acknowledgement, DeskRequest } from "./api.ts";
import { approvalCall } from "./approval.ts";
import type { Desk } from "./desk.ts";

/** The owner's side of a request. The Desk never sees the signer. */
export type Owner = {
  /** Answers for the request's `review`. Undefined leaves it waiting. */
  review(request: DeskRequest): Promise<Partial<Acknowledgement> | undefined>;
  /** The owner's signer, to approve. Undefined leaves it waiting. */
  approve(request: DeskRequest): Promise<Signer | undefined>;
};

/** Accepts every REVIEW offer and approves. Like any `Owner`, it does not release what an adviser escalated. */
export const agreeableOwner = (signer: Signer): Owner => ({
  review: async ({ review }) => ({ accept: review }),
  approve: async () => signer,
});

/** Takes a request as far as the agents and `owner` will. */
export async function attend(desk: Desk, id: string, owner: Owner): Promise<DeskRequest> {
  let request = await desk.advance(id);
  while (request.state === "awaiting-acknowledgement") {
    const answer = await owner.review(request);
    if (!answer) return request;
    await desk.acknowledge(id, answer);
    request = await desk.advance(id);
  }
  const signer = request.state === "awaiting-approval" && (await owner.approve(request));
  if (!signer) return request;
  const { connection } = desk.ledger;
  await send(connection, signer, await approvalCall(connection, paymentSchema.parse(request.intent), signer.address));
  return desk.advance(id);
}
