import { createContext, use } from "react";
import type { Position } from "../../../src/reports/index.ts";
import type { Status as LiveStatus } from "../../../src/browser.ts";
import type { Site } from "./open.ts";

export const SiteContext = createContext<Site | null>(null);

export const useSite = (): Site => use(SiteContext)!;

/** All of a status from a chain, and part of one from a snapshot. */
export type Status = Position &
  Partial<LiveStatus> & {
    /** `mark` differs once anything that an audit reads has moved, and `block` is where this page first saw it so. */
    change?: { mark: string; block: number };
  };

export interface PageProps {
  status: Status;
}
