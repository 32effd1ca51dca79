// The page's policy forbids eval, and Firefox reports each time that Zod tries it. This must run before any schema is made.
import { config } from "zod";

config({ jitless: true });
