import { type ReactNode, useId, useState } from "react";
import mark from "../mark.svg";

/** With `brief`, a phone shows the mark alone. */
export const Wordmark = ({ brief }: { brief?: true }) => (
  <span className="flex min-h-14 items-center gap-2 text-lg font-semibold tracking-tight">
    <img src={mark} alt="" className="size-7" />
    <span className={brief && "max-sm:sr-only"}>Covenant</span>
  </span>
);

export const Tabs = ({ label, current, links }: { label: string; current: string; links: [string, string][] }) => (
  <nav aria-label={label} className="flex w-fit rounded-lg border border-line bg-card p-1 text-sm font-medium">
    {links.map(([name, href]) => (
      <a
        key={name}
        href={href}
        aria-current={name === current ? "page" : undefined}
        className="flex min-h-9 items-center rounded-md px-3 text-muted hover:text-ink aria-[current]:bg-accent aria-[current]:text-card"
      >
        {name}
      </a>
    ))}
  </nav>
);

interface CardProps {
  title: string;
  about?: ReactNode;
  /** Shown across from the title. */
  corner?: ReactNode;
  children: ReactNode;
}

export function Card({ title, about, corner, children }: CardProps) {
  const id = useId();
  return (
    <section aria-labelledby={id} className="min-w-0 space-y-4 rounded-lg border border-line bg-card p-4 sm:p-5">
      <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-48">
          <h2 id={id} className="font-semibold">
            {title}
          </h2>
          {about && <p className="aside">{about}</p>}
        </div>
        {corner}
      </div>
      {children}
    </section>
  );
}

/** Two stacks side by side, and one above the other on a phone. */
export const Columns = ({ children }: { children: [ReactNode, ReactNode] }) => (
  <div className="grid items-start gap-5 lg:grid-cols-2">
    <div className="min-w-0 space-y-5">{children[0]}</div>
    <div className="min-w-0 space-y-5">{children[1]}</div>
  </div>
);

export const Part = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="space-y-1.5">
    <h3 className="text-sm font-semibold">{title}</h3>
    {children}
  </div>
);

export const More = ({ title, open, children }: { title: string; open?: boolean; children: ReactNode }) => (
  <details open={open} className="text-sm">
    <summary className="w-fit cursor-pointer py-1 text-muted hover:text-ink">{title}</summary>
    <div className="space-y-2 pt-1">{children}</div>
  </details>
);

/** Text to be copied. */
export const Code = ({ children }: { children: string }) => (
  <pre className="hex rounded-md bg-paper p-3 whitespace-pre-wrap">{children}</pre>
);

export const Figure = ({ label, children }: { label: string; children: ReactNode }) => (
  <div className="min-w-0">
    <dt className="aside">{label}</dt>
    <dd className="text-xl font-semibold tracking-tight tabular-nums sm:text-2xl">{children}</dd>
  </div>
);

export function Facts({ children: facts }: { children: Record<string, ReactNode> }) {
  return (
    <dl className="grid grid-cols-[auto_1fr] items-baseline gap-x-4 gap-y-1.5 text-sm">
      {Object.entries(facts).map(([label, value]) => (
        <div key={label} className="contents">
          <dt className="text-muted">{label}</dt>
          <dd className="min-w-0">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

const ROWS_AT_ONCE = 20;

/** A list that may run to thousands, shown a page at a time. */
export function Rows<Item>({ of, children }: { of: readonly Item[]; children: (item: Item) => ReactNode }) {
  const [count, setCount] = useState(ROWS_AT_ONCE);
  return (
    <>
      <ul className="rows empty:hidden">{of.slice(0, count).map((item) => children(item))}</ul>
      {count < of.length && (
        <button className="button" onClick={() => setCount(count + ROWS_AT_ONCE)}>
          Show more ({(of.length - count).toLocaleString("en-US")} left)
        </button>
      )}
    </>
  );
}
