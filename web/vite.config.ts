import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

const POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "img-src 'self' data:",
  // The endpoint is whichever the reader names.
  "connect-src *",
  "base-uri 'none'",
  "form-action 'self'",
];

/** In the page itself, since a static host may send no headers. Vite's development server needs inline scripts. */
const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [
    { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: POLICY.join("; ") } },
  ],
};

export default defineConfig({
  base: "./",
  plugins: [react(), tailwindcss(), contentSecurityPolicy],
  build: { outDir: "../dist/web", emptyOutDir: true, chunkSizeWarningLimit: 1500, reportCompressedSize: false },
});
