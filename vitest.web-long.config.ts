import { defineConfig } from "vitest/config";
import all from "./vitest.config.ts";

// The browser journeys that wait for real blocks, which is too slow for every change.
export default defineConfig({ test: { ...all.test, include: ["test/web/long.ts"], testTimeout: 300_000 } });
