import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";

export async function listen(fetch: (request: Request, env: never) => unknown) {
  const server = serve({
    fetch: fetch as never,
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  }) as Server;
  await once(server, "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}`, stop: () => server.close().closeAllConnections() };
}

export const endless = (text: string) =>
  new ReadableStream({ pull: (stream) => stream.enqueue(Buffer.from(text.repeat(8_192))) });

export const stalling = () => new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from("a")) });
