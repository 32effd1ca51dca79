// One payee of a mandate, changed and all else left as it is.
import type { Address } from "viem";
import { formatUsd } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import type { Period } from "../../core/terms.ts";
import { MINUTE } from "../../core/time.ts";
import { formatOf, type Mandate, mandateSchema } from "../../mandate/file.ts";
import { budgetsFrom } from "../grant/grants.ts";
import { parseName } from "../name/names.ts";

export interface PayeeTerms {
  /** Left out, it keeps the name that it has. */
  name?: string;
  /** Dollars for each calendar period. They replace all of its budgets, and left out, those stay. */
  budgets?: Partial<Record<Period, string>>;
}

const FIRST_PAYMENTS = { payees: [], repeatWindowSeconds: 10 * MINUTE };

export function withPayee(current: Mandate, address: Address, terms: PayeeTerms | null): Mandate {
  const payments: NonNullable<Mandate["payments"]> = current.payments ?? FIRST_PAYMENTS;
  const listed = payments.payees.find((payee) => payee.address === address);
  const payee = { name: terms?.name === undefined ? (listed?.name ?? address) : parseName(terms.name), address };
  const payees = (listed ? payments.payees : [...payments.payees, payee]).flatMap((one) =>
    one.address !== address ? one : terms ? payee : [],
  );
  const isReplaced = !terms || terms.budgets !== undefined;
  const budgets = [
    ...(current.budgets ?? []).filter((one) => !(isReplaced && one.slice === "payee" && one.payee === address)),
    ...budgetsFrom(terms?.budgets ?? {}).map(({ period, amount }) => ({
      slice: "payee" as const,
      payee: address,
      period,
      usd: formatUsd(amount),
    })),
  ];
  const whole = { ...current, payments: { ...payments, payees }, budgets: budgets.length > 0 ? budgets : undefined };
  const mandate = { ...whole, version: formatOf(whole) };
  const [issue] = mandateSchema.safeParse(mandate).error?.issues ?? [];
  if (issue) throw new InputError("BAD_FORMAT", `${issue.message}.`);
  return mandate;
}
