import { secondsOf } from "../core/time.ts";

/** A Tuesday, half an hour into the New York session. */
export const SANDBOX_START = secondsOf("2026-12-01T15:00:00Z");
