// The function that decides each form of intent and the one that previews it, each with its arguments.
import type { Hex } from "viem";
import { formOf, type Intent, isPayment } from "../../../src/core/intent.ts";

const FUNCTIONS = {
  Payment: ["pay", "previewDecision"],
  ReferencedPayment: ["payWithReference", "previewWithReference"],
  TabPayment: ["fundTab", "previewFundTab"],
} as const;

type NamedCall = [name: "trade" | (typeof FUNCTIONS)[keyof typeof FUNCTIONS][number], ...args: unknown[]];

export function callFor(
  intent: Intent,
  { signature = "0x", pass = "0x" }: { signature?: Hex; pass?: Hex } = {},
): NamedCall {
  if (!isPayment(intent)) return ["trade", intent, signature];
  const { type, message } = formOf(intent);
  return [FUNCTIONS[type][0], message, signature, pass];
}

export function previewFor(intent: Intent, pass: Hex = "0x"): NamedCall {
  if (!isPayment(intent)) return ["previewDecision", intent];
  const { type, message } = formOf(intent);
  return [FUNCTIONS[type][1], message, pass];
}
