import { type ComponentType, useEffect, useRef } from "react";
import { ActivityPage } from "./pages/activity/page.tsx";
import { PortfolioPage } from "./pages/activity/portfolio.tsx";
import { AgentsPage } from "./pages/agents/page.tsx";
import { PayeesPage } from "./pages/agents/payees.tsx";
import { AuditPage } from "./pages/audit/page.tsx";
import { DeskPage } from "./pages/desk/page.tsx";
import { GovernancePage } from "./pages/governance/page.tsx";
import { InboxPage } from "./pages/inbox/page.tsx";
import { MandatePage } from "./pages/mandate/page.tsx";
import { ReplayPage } from "./pages/replay/page.tsx";
import { SetupPage } from "./pages/start/setup.tsx";
import { Freeze, Frozen } from "./pages/vault/freeze.tsx";
import { VaultPage } from "./pages/vault/page.tsx";
import { useRoute } from "./route.ts";
import { type PageProps, useSite } from "./site/context.ts";
import { Provenance } from "./site/provenance.tsx";
import { useStatus } from "./site/queries.ts";
import { Boundary } from "./ui/boundary.tsx";
import { Tabs, Wordmark } from "./ui/layout.tsx";
import { Loaded, Notice } from "./ui/states.tsx";
import { Account } from "./wallet/account.tsx";

type Entry = [name: string, Page: ComponentType<PageProps>, about: string];

/** The header links to each section's first page. */
const SECTIONS: Record<string, [Entry, ...Entry[]]> = {
  Vault: [["Vault", VaultPage, "What is held, and how much of it agents may still spend."]],
  Inbox: [["Inbox", InboxPage, "All that waits for an answer."]],
  Agents: [
    ["Agents", AgentsPage, "Who may spend, and what each has spent."],
    ["Payees", PayeesPage, "Who may be paid, and what each has been paid."],
  ],
  Activity: [
    ["Activity", ActivityPage, "Who asked for what, and what moved."],
    ["Portfolio", PortfolioPage, "What is held, what it cost and what it has made."],
    ["Audit", AuditPage, "Check the record against the money. It all runs in this browser."],
    ["Replay", ReplayPage, "The record step by step, beside a wallet with no mandate."],
  ],
  Rules: [
    ["Mandate", MandatePage, "The rules that every agent is held to. Edit them in English, or in the form."],
    ["Governance", GovernancePage, "Who holds each role, and how the rules change."],
  ],
  Desk: [["Desk", DeskPage, "Ask agents to buy a list."]],
};

const SETUP: Entry = ["Setup", SetupPage, "From a new Covenant to an agent that can pay."];
const PAGES = [...Object.values(SECTIONS).flat(), SETUP];

const linkTo = (name: string): string => `#/${name.toLowerCase()}`;

function Sections({ current, waiting }: { current: Entry; waiting: number }) {
  return (
    <nav
      aria-label="Sections"
      className="order-last flex w-full justify-between sm:justify-start lg:order-none lg:w-auto"
    >
      {Object.entries(SECTIONS).map(([section, pages]) => (
        <a
          key={section}
          href={linkTo(pages[0][0])}
          aria-current={pages.includes(current) || undefined}
          className="flex min-h-11 items-center gap-1 border-b-2 border-b-card px-0.5 text-sm font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-b-accent aria-[current]:text-ink sm:px-3 lg:min-h-16"
        >
          {section}
          {section === "Inbox" && waiting > 0 && (
            <span className="rounded-full bg-warn-wash px-1.5 text-xs text-warn">
              {waiting}
              <span className="sr-only"> held</span>
            </span>
          )}
        </a>
      ))}
    </nav>
  );
}

export function Shell() {
  const { snapshot } = useSite();
  const status = useStatus();
  const [slug] = useRoute();
  const current = PAGES.find(([name]) => name.toLowerCase() === slug) ?? PAGES[0]!;
  const [name, Page, about] = current;
  const siblings = Object.values(SECTIONS).find((pages) => pages.includes(current)) ?? [];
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
          <Wordmark brief />
          <Sections current={current} waiting={waiting} />
          <div className="ml-auto flex gap-2 py-2">
            <Freeze status={status.data} />
            {!snapshot && <Account />}
          </div>
        </div>
        {status.data && <Frozen status={status.data} />}
      </header>
      <main className="mx-auto max-w-6xl space-y-5 px-4 pb-10 sm:px-6">
        <Provenance />
        {snapshot && (
          <Notice tone="warn" title="This is a snapshot">
            It shows block {snapshot.block.toLocaleString("en-US")}, from an exported bundle. The entries hash to the
            bundle's own head; nothing was compared with the chain, and nothing can be sent. Names are its exporter's
            word.
          </Notice>
        )}
        <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
          <div>
            <h1 ref={heading} tabIndex={-1} className="text-2xl font-semibold tracking-tight outline-none">
              {name}
            </h1>
            <p className="text-muted">{about}</p>
          </div>
          {siblings.length > 1 && (
            <Tabs label="Pages" current={name} links={siblings.map(([page]) => [page, linkTo(page)])} />
          )}
        </div>
        <Loaded query={status} doing="Reading the chain">
          {(data) => (
            <Boundary key={name}>
              <Page status={data} />
            </Boundary>
          )}
        </Loaded>
      </main>
      <footer className="aside mx-auto max-w-6xl px-4 pb-8 sm:px-6">
        Times are in {Intl.DateTimeFormat().resolvedOptions().timeZone}.{" "}
        <a className="link" href="#/start">
          Create a new Covenant
        </a>
      </footer>
    </>
  );
}
