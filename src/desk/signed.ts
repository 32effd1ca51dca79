import { getPublicKeyAsync, signAsync, verifyAsync } from "@noble/ed25519";
import { bytesToHex, type Hex, hexToBytes, stringToBytes } from "viem";
import { z } from "zod";
import { canonical } from "../core/canonical.ts";
import { bytesSchema, hashSchema } from "../core/schemas.ts";

/** A document with its publisher's Ed25519 key and signature. */
export const signedSchema = <Body extends z.ZodType>(body: Body) =>
  z.strictObject({
    version: z.literal(1, "This release reads version 1"),
    body,
    publisher: hashSchema,
    signature: bytesSchema,
  });

export type Signed<Body> = { version: 1; body: Body; publisher: Hex; signature: Hex };

/** Part of what is signed, so that a signature on one kind of document is worthless on the other. */
type Kind = "offers" | "evidence";

const messageFor = (kind: Kind, body: object) => stringToBytes(`Covenant ${kind} 1\n${canonical(body)}`);

export const publisherOf = async (secret: Hex): Promise<Hex> => bytesToHex(await getPublicKeyAsync(hexToBytes(secret)));

export async function sign<Body extends object>(kind: Kind, body: Body, secret: Hex): Promise<Signed<Body>> {
  const signature = bytesToHex(await signAsync(messageFor(kind, body), hexToBytes(secret)));
  return { version: 1, body, publisher: await publisherOf(secret), signature };
}

export const isSigned = (kind: Kind, { body, publisher, signature }: Signed<object>): Promise<boolean> =>
  verifyAsync(hexToBytes(signature), messageFor(kind, body), hexToBytes(publisher), { zip215: false }).catch(
    () => false,
  );
