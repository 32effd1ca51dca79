// What a checked record says about the past. Nothing here sends a transaction, and all of it runs in a browser.
export { mandateChangesAt } from "./mandate-changes.ts";
export { offHoursPremiums, type Premium } from "./premium.ts";
export { type Rehearsal, rehearse } from "./rehearse.ts";
export { type Position, snapshotOf } from "./snapshot.ts";
export { TIERS, type TrackRecord, trackRecordOf } from "./track-record.ts";
export { unguardedOf, type UnguardedStep } from "./unguarded.ts";
export { worthOf } from "./worth.ts";
