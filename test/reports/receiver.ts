import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A local server that keeps what is posted to it. `answers` holds the statuses to give before it settles on 200. */
export async function receiver() {
  const [posts, answers] = [[], []];
  const server = createServer(async (request, response) => {
    const [raw, status] = [await text(request), answers.shift() ?? 200];
    const post = { path: request.url, headers: request.headers, raw, body: JSON.parse(raw), status };
    posts.push(post);
    response.writeHead(status, status === 429 ? { "retry-after": "30" } : {}).end();
    server.emit("post", post);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const next = async () => (await once(server, "post"))[0];
  return { url: `http://127.0.0.1:${server.address().port}`, posts, answers, next };
}
