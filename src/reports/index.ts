// What a checked record says about the past, and notices of the present. Nothing here sends a transaction, and all of it
// runs in a browser.
export { mandateChangesAt } from "./mandate-changes.ts";
export { offHoursPremiums, type Premium } from "./premium.ts";
export { type Rehearsal, rehearse } from "./rehearse.ts";
export { type Position, snapshotOf } from "./snapshot.ts";
export { TIERS, type TrackRecord, trackRecordOf } from "./track-record.ts";
export { unguardedOf, type UnguardedStep } from "./unguarded.ts";
export { unlistedIn, type Unlisted } from "./unlisted.ts";
export { worthOf } from "./worth.ts";
export {
  type ActivityFilter,
  type ActivityLine,
  activityOf,
  filterActivity,
  OUTCOMES,
  spendingOf,
  totalsOf,
} from "./books/activity.ts";
export { statementCsv } from "./books/csv.ts";
export { type Portfolio, portfolio, portfolioOf, type PortfolioPosition } from "./books/portfolio.ts";
export {
  type Statement,
  statement,
  type StatementLine,
  statementOf,
  type StatementRequest,
} from "./books/statement.ts";
export { type Channel, channelOf, type ChannelOptions } from "./notices/channels.ts";
export { type Notice, NOTICE_TYPES, violationNotice } from "./notices/notice.ts";
export { notify, type NotifyOptions } from "./notices/notify.ts";
