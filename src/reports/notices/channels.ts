// Where notices go. In each, an agent's words are never markup, a mention or a header.
import { Webhook } from "standardwebhooks";
import { redactUrl } from "../../chain/node.ts";
import { postJson, REAL_TRANSPORT, type Transport } from "../../chain/rpc/http.ts";
import { rpcUrlSchema } from "../../core/deployment.ts";
import { InputError, UnavailableError } from "../../core/errors.ts";
import { checked } from "../../core/schemas.ts";
import { digestOf, type Notice } from "./notice.ts";

export interface Channel {
  /** Tells it from others across restarts, and gives no secret away. */
  id: string;
  /** Safe to show. */
  name: string;
  /** Throws unless the notice was taken. An error's `retryAfterMs` is obeyed. */
  send(notice: Notice): Promise<void>;
}

export interface ChannelOptions {
  /** Signs a webhook's posts: base64, usually after `whsec_`. */
  secret?: string;
  transport?: Transport;
}

type Post = { url: URL; body: object; headers?: Record<string, string> };
type Format = (url: URL, options: ChannelOptions) => (notice: Notice) => Post;

/** Under what Slack takes in a section, Telegram in a message and ntfy without making a file of it. */
const MOST_BYTES = 2_900;

function shortened(text: string): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MOST_BYTES));
  return read < text.length ? `${text.slice(0, read)}…` : text;
}

function signerOf(secret: string): Webhook {
  try {
    return new Webhook(secret.trim());
  } catch (cause) {
    const message = "The webhook's secret is not base64. Make one with: echo whsec_$(openssl rand -base64 32)";
    throw new InputError("BAD_KEY", message, { cause });
  }
}

const webhook: Format = (url, { secret }) => {
  const signer = secret === undefined ? undefined : signerOf(secret);
  return (notice) => {
    // A receiver holds this against its own clock, so it is not the chain's time.
    const now = new Date();
    const headers = {
      "webhook-id": notice.id,
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      ...(signer && { "webhook-signature": signer.sign(notice.id, now, JSON.stringify(notice)) }),
    };
    return { url, body: notice, headers };
  };
};

const forSlack = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const slack: Format =
  (url) =>
  ({ title, text, link }) => {
    const plain = (words: string) => ({ type: "plain_text", text: shortened(forSlack(words)), emoji: false });
    const open = link ? [{ type: "mrkdwn", text: `<${forSlack(link)}|Open it in Covenant>` }] : [];
    const blocks = [plain(title), plain(text), ...open].map((content) => ({ type: "section", text: content }));
    return { url, body: { text: forSlack(title), mrkdwn: false, blocks, unfurl_links: false, unfurl_media: false } };
  };

const telegram: Format = (address) => {
  const chat = address.searchParams.get("chat_id");
  if (!chat || !/\/bot[^/]+\/sendMessage$/.test(address.pathname)) {
    const form = "https://api.telegram.org/botTOKEN/sendMessage?chat_id=CHAT";
    throw new InputError("USAGE", `That is not the URL of a Telegram chat. Write it as ${form}.`);
  }
  return ({ title, text, link }) => {
    // Telegram makes links of the addresses, mentions and commands in any text that is not preformatted.
    const entities = [{ type: "pre", offset: title.length + 1, length: shortened(text).length }];
    const message = [title, shortened(text), link].filter(Boolean).join("\n");
    const body = { chat_id: chat, text: message, entities, link_preview_options: { is_disabled: true } };
    return { url: address, body };
  };
};

const URGENT: readonly Notice["type"][] = ["hold.waiting", "hold.expiring", "frozen", "violation"];

/** JSON goes to the server's root, and names the topic itself. */
const ntfy: Format = (address) => {
  const [, root, topic] = /^(.*\/)([\w-]{1,64})\/?$/.exec(address.pathname) ?? [];
  if (!root) throw new InputError("USAGE", "That is not the URL of an ntfy topic. Write it as https://ntfy.sh/TOPIC.");
  const url = new URL(address);
  url.pathname = root;
  return ({ type, title, text, link }) => ({
    url,
    body: { topic, title, message: shortened(text), click: link, priority: URGENT.includes(type) ? 4 : 3 },
  });
};

const withHeaders = (transport: Transport, more: Post["headers"]): Transport => ({
  ...transport,
  fetch: (url, request) =>
    transport.fetch(url, { ...request, headers: { ...Object.fromEntries(new Headers(request.headers)), ...more } }),
});

const FORMATS = { webhook, slack, telegram, ntfy };
type Kind = keyof typeof FORMATS;

const HOSTS: Partial<Record<string, Kind>> = {
  "hooks.slack.com": "slack",
  "api.telegram.org": "telegram",
  "ntfy.sh": "ntfy",
};

/**
 * The channel at a URL. Slack, Telegram and ntfy are known by their hosts, or by `slack+`, `telegram+` or `ntfy+`
 * before any other URL. The rest are webhooks. Such a URL is a secret, so errors show only its host.
 *
 * @example
 * const phone = channelOf("ntfy+https://ntfy.example.com/covenant");
 */
export function channelOf(typed: string, options: ChannelOptions = {}): Channel {
  const [, named, address = ""] = /^(?:(webhook|slack|telegram|ntfy)\+)?(.*)$/s.exec(typed.trim()) ?? [];
  const url = new URL(checked(rpcUrlSchema, address, "A place to notify"));
  const kind = (named as Kind | undefined) ?? HOSTS[url.hostname] ?? "webhook";
  const [postOf, name] = [FORMATS[kind](url, options), `${kind} at ${redactUrl(url.href)}`];
  return {
    id: digestOf(`${kind} ${url.href}`),
    name,
    async send(notice) {
      const { url: target, body, headers } = postOf(notice);
      const transport = withHeaders(options.transport ?? REAL_TRANSPORT, headers);
      const [response] = await postJson(transport, target.href, body).catch(() => []);
      if (response?.ok) return;
      const answer = response ? `answered ${response.status}` : "gave no answer";
      const retryAfterMs = 1000 * (Number(response?.headers.get("retry-after")) || 0);
      throw Object.assign(new UnavailableError("WEBHOOK_FAILED", `The ${name} ${answer}.`), { retryAfterMs });
    },
  };
}
