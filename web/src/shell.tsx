import { useEffect, useRef } from "react";
import { redactUrl, SANDBOX_CHAIN_ID } from "../../src/chain/index.ts";
import { timeWords } from "../../src/mandate/index.ts";
import { AuditPage } from "./pages/audit/page.tsx";
import { DeskPage } from "./pages/desk/page.tsx";
import { GovernancePage } from "./pages/governance/page.tsx";
import { MandatePage } from "./pages/mandate/page.tsx";
import { ReplayPage } from "./pages/replay/page.tsx";
import { Freeze, VaultPage } from "./pages/vault/page.tsx";
import { useRoute } from "./route.ts";
import { useSite } from "./site/context.ts";
import { chainName } from "./site/open.ts";
import { useStatus } from "./site/queries.ts";
import { Boundary } from "./ui/boundary.tsx";
import { Wordmark } from "./ui/layout.tsx";
import { Loaded, Notice } from "./ui/states.tsx";
import { Account } from "./wallet/account.tsx";

const PAGES = [
  { name: "Vault", Page: VaultPage, about: "What is held, and how much of it agents may still spend." },
  { name: "Mandate", Page: MandatePage, about: "The rules that every agent is held to. Write them in English." },
  { name: "Desk", Page: DeskPage, about: "Ask agents to buy a list, and answer whatever waits for the owner." },
  { name: "Audit", Page: AuditPage, about: "Check the record against the money. It all runs in this browser." },
  { name: "Replay", Page: ReplayPage, about: "The record step by step, beside a wallet with no mandate." },
  { name: "Governance", Page: GovernancePage, about: "Who holds each role, and how the rules change." },
] as const;

function Provenance() {
  const { deployment, connection } = useSite();
  const { data: status } = useStatus();
  const facts = {
    Chain: `${chainName(deployment.chainId)}${deployment.chainId === SANDBOX_CHAIN_ID ? ", with play money" : ""}`,
    Endpoint: connection ? deployment.rpc.map(redactUrl).join(", ") : "none (snapshot)",
    Covenant: <span className="hex">{deployment.covenant}</span>,
    ...(status && { "Chain time": timeWords(status.time) }),
  };
  return (
    <dl aria-label="Source" className="flex flex-wrap gap-x-5 gap-y-0.5 py-3 text-xs">
      {Object.entries(facts).map(([label, value]) => (
        <div key={label} className="flex min-w-0 items-baseline gap-1.5">
          <dt className="shrink-0 text-muted">{label}</dt>
          <dd className="min-w-0">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Shell() {
  const { snapshot } = useSite();
  const status = useStatus();
  const [slug] = useRoute();
  const { name, about, Page } = PAGES.find((page) => page.name.toLowerCase() === slug) ?? PAGES[0];
  const waiting = status.data?.holds?.filter((hold) => !hold.approvedUntil).length ?? 0;

  const heading = useRef<HTMLHeadingElement>(null);
  const shown = useRef(name);
  useEffect(() => {
    document.title = `${name} · Covenant`;
    if (shown.current !== name) heading.current?.focus();
    shown.current = name;
  }, [name]);

  return (
    <>
      <header className="border-b border-line bg-card">
        <div className="mx-auto flex max-w-6xl flex-wrap items-center px-4 sm:gap-x-8 sm:px-6">
          <button className="button sr-only focus:not-sr-only" onClick={() => heading.current?.focus()}>
            Skip to the page
          </button>
          <Wordmark />
          <nav aria-label="Pages" className="order-last grid w-full grid-cols-3 sm:flex lg:order-none lg:w-auto">
            {PAGES.map((page) => (
              <a
                key={page.name}
                href={`#/${page.name.toLowerCase()}`}
                aria-current={page.name === name ? "page" : undefined}
                className="flex min-h-11 items-center justify-center gap-1.5 border-b-2 border-b-card px-3 text-sm font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-b-accent aria-[current]:text-ink lg:min-h-16"
              >
                {page.name}
                {page.name === "Desk" && waiting > 0 && (
                  <span className="rounded-full bg-warn-wash px-1.5 text-xs text-warn">
                    {waiting}
                    <span className="sr-only"> held</span>
                  </span>
                )}
              </a>
            ))}
          </nav>
          <div className="ml-auto py-2">{!snapshot && <Account />}</div>
        </div>
      </header>
      <main className="mx-auto max-w-6xl space-y-5 px-4 pb-16 sm:px-6">
        <div className="border-b border-line">
          <Provenance />
        </div>
        {snapshot && (
          <Notice tone="warn" title="This is a snapshot">
            It shows block {snapshot.block.toLocaleString("en-US")}, from an exported bundle. The entries hash to the
            bundle's own head; nothing was compared with the chain, and nothing can be sent.
          </Notice>
        )}
        <div>
          <h1 ref={heading} tabIndex={-1} className="text-2xl font-semibold tracking-tight outline-none">
            {name}
          </h1>
          <p className="text-muted">{about}</p>
        </div>
        <Loaded query={status} doing="Reading the chain">
          {(data) => (
            <Boundary key={name}>
              <Page status={data} />
            </Boundary>
          )}
        </Loaded>
        {status.isLoadingError && <Freeze />}
      </main>
    </>
  );
}
