import type { ToolAnnotations } from "@modelcontextprotocol/server";
import type { Address } from "viem";
import type { z } from "zod";
import type { CheckpointStore } from "../src/audit/index.ts";
import type { Signer } from "../src/chain/index.ts";
import type { Connection, Journal, Relayer, Target } from "../src/index.ts";
import type { Catalogue } from "../src/mandate/index.ts";
import type { RwaApi } from "../src/market/index.ts";
import type { Policy } from "../src/proof/index.ts";
import type { AllowPrivate } from "../src/x402/index.ts";

/** What whoever starts the server decides. No tool's input can change any of it. */
export interface Setting {
  /** Asked for each call, so that the server follows a deployment file as it changes. */
  target: () => Promise<Target>;
  /** The same, connected. */
  connected: () => Promise<Connection>;
  /** Whose requests are previewed. */
  agent: (connection: Connection) => Promise<Address>;
  grant?: number;
  /** Trades are previewed as the enrolled wallet's commits. */
  fromWallet?: boolean;
  /** Without it, no tool sends a transaction. */
  spending?: Spending;
  catalogue: Catalogue;
  /** Surveys ask Binance, and not the oracle. */
  rwa?: RwaApi;
  /** The one policy that transactions are checked against. */
  policy?: Policy;
  /** The private hosts that fetch_paid may reach, or all. By default none. */
  allowPrivate?: AllowPrivate;
  /** The facilitator whose list search_paid_apis reads. Without one, that tool is not offered. */
  discovery?: string;
  checkpoints?: CheckpointStore;
}

export interface Spending {
  signer: (connection: Connection) => Promise<Signer>;
  journal: Journal;
  /** Sends for a key that has no gas. */
  relayer?: Relayer;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  /** Where the gateway serves it. An argument is in the path if it is named there, and else in the query or the body. */
  route: `${"GET" | "POST"} /v1/${string}`;
  title: string;
  description: string;
  inputSchema: Input;
  outputSchema: z.ZodObject;
  annotations: ToolAnnotations;
  /** It is left off MCP's list where nothing can be traded. */
  isForStocks?: true;
  /** It takes much time, so the gateway allows fewer such calls. */
  isHeavy?: true;
  /** `signal` aborts when the caller cancels or leaves. */
  run(input: z.output<Input>, signal?: AbortSignal): Promise<object>;
}

/** Ties a tool's handler to the type of its input. */
export const tool = <Input extends z.ZodObject>(definition: Tool<Input>): Tool => definition;
