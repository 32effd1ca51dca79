import { getAddress, pad, toHex } from "viem";
import { secondsOf } from "../../src/core/time.ts";
import { InputError } from "../../src/core/errors.ts";
import { compileMandate } from "../../src/mandate/index.ts";

export const NOW = secondsOf("2026-12-01T15:00:00Z");
export const addressOf = (number) => getAddress(pad(toHex(number), { size: 20 }));
export const PAYEES = {
  "vendor-01": addressOf(1),
  "vendor-02": addressOf(2),
  "vendor-03": addressOf(3),
  "Acme Hosting": addressOf(4),
};

export const compile = (text, options = {}) => compileMandate(text, { now: NOW, payees: PAYEES, ...options });

const book = (names, first) =>
  Object.fromEntries(names.split(", ").map((name, index) => [name, addressOf(first + index)]));

/** The payees and agents of the texts in `owners-budgets.txt`. */
export const COMPANY = {
  payees: book(
    "AWS, Adobe, Airtable, Anthropic, Asana, Atlassian, Azure, Canva, Cloudflare, Buffer, Chewy, Costco, Delta, Instacart, Netflix, Spotify, Target, Uber, Walmart, babysitter, gardener, landlord, tutor, DHL, Datadog, Deel, DigitalOcean, DocuSign, Dropbox, ElevenLabs, FedEx, Figma, Fiverr, GitHub, Google Cloud, Heroku, HubSpot, Hugging Face, Intercom, Klaviyo, Linear, Mailchimp, Miro, MongoDB, Namecheap, Netlify, Notion, OpenAI, PagerDuty, Pinecone, Replicate, Salesforce, Semrush, SendGrid, Sentry, Shopify, Slack, Snowflake, Stripe, Supabase, Toptal, Twilio, UPS, Upwork, Vercel, WeWork, Webflow, Zapier, Zendesk, Zoom",
    1_000,
  ),
  agents: book(
    "admin-bot, ap-agent, billing-agent, cloud-bot, content-bot, data-bot, dca-bot, deploy-bot, design-bot, dev-agent, eng-bot, finance-bot, growth-bot, index-bot, infra-bot, invest-bot, marketing-bot, ml-agent, ops-bot, payables-bot, portfolio-bot, procurement-agent, research-agent, research-bot, sales-bot, savings-bot, stock-bot, store-bot, support-bot, swing-bot, trade-bot, trader-bot, trading-agent, grocery-bot, intern-bot, travel-bot",
    2_000,
  ),
  approvers: book("Ana, Bo, CFO, Cy", 3_000),
};

/** Only the names that a text uses, as its owner would give them. */
export const namedIn = (text) =>
  Object.fromEntries(
    Object.entries(COMPANY).map(([kind, names]) => [
      kind,
      Object.fromEntries(
        Object.entries(names).filter(
          ([name]) => text.includes(name) || (!text.match(/[A-Z]/) && text.includes(name.toLowerCase())),
        ),
      ),
    ]),
  );

const approver = (account) =>
  Object.keys(COMPANY.approvers).find((name) => COMPANY.approvers[name] === account) ?? account;

export function refusalOf(text, options = {}) {
  try {
    compile(text, options);
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
  return "not refused";
}

/** All that a mandate states, as sorted words: its stocks, payees and agents, and each value that is not a default. */
export function wordsOf({ mandate, defaults }) {
  const { limits, trading, payments, hours } = mandate;
  const payee = (address) => payments.payees.find((each) => each.address === address).name.replace(" ", "_");
  const chosen = [
    ["action", "perActionUsd", limits.perActionUsd],
    ["day", "perDayUsd", limits.perDayUsd],
    ["count", "actionsPerDay", limits.actionsPerDay],
    ["total", "totalUsd", limits.totalUsd],
    ["approval", "approvalAboveUsd", limits.approvalAboveUsd ?? "none"],
    ["ends", "expires", limits.expires.slice(0, 16)],
    ["provider", "provider", trading?.provider],
    ["slippage", "maxSlippageBps", trading?.maxSlippageBps],
    ["drift", "maxClosedDriftBps", trading?.maxClosedDriftBps],
    ["position", "maxPositionUsd", trading?.maxPositionUsd],
    ["sales", "sales", trading?.sales],
    ["repeat", "repeatWindowSeconds", payments?.repeatWindowSeconds],
  ].filter(([, name]) => !defaults.some(({ field }) => field.endsWith(`.${name}`)));
  const values = [
    ...chosen.map(([word, , value]) => [word, value]),
    ["coins", mandate.stablecoins?.join()],
    ["basket", mandate.payeesPerPayment],
    ["age", mandate.oracleMaxAgeSeconds],
    ["share", trading?.maxShareBps],
    ["market", trading?.marketHoursOnly && "open"],
    ["unlisted", payments?.unlisted?.rule],
    ["unlisted.action", payments?.unlisted?.perPaymentUsd],
    ["reference", payments?.requireReference && "required"],
    [
      "approvers",
      mandate.approvers && `${mandate.approvers.quorum}:${mandate.approvers.accounts.map(approver).toSorted().join()}`,
    ],
    ["zone", mandate.zone],
    ["reserve", mandate.reserveUsd],
    ["hours", hours && `${hours.days.join()}@${hours.from}-${hours.to}`],
    ...(mandate.budgets ?? []).map((budget) => {
      const slice = budget.payee ? payee(budget.payee) : (budget.ticker ?? budget.slice.replace("everything", "all"));
      return [`${slice}/${budget.period}`, budget.usd];
    }),
    ...(mandate.agents ?? []).flatMap(({ name, ...agent }) => [
      ["agent", name],
      ...(agent.budgets ?? []).map(({ period, usd }) => [`${name}/${period}`, usd]),
      [`${name}.total`, agent.totalUsd],
      [`${name}.action`, agent.perActionUsd],
      [`${name}.ends`, agent.expires?.slice(0, 16)],
      [`${name}.rights`, agent.rights?.join()],
      [`${name}.payees`, agent.payees?.map(payee).join()],
      [`${name}.stocks`, agent.tickers?.join()],
    ]),
  ];
  return [
    ...(trading?.tickers ?? []),
    ...(payments?.payees.map(({ address }) => payee(address)) ?? []),
    ...values.filter(([, value]) => value !== undefined).map(([word, value]) => `${word}=${value}`),
  ]
    .map(String)
    .toSorted();
}

export const statedBy = (text, options = {}) => wordsOf(compile(text, options));
